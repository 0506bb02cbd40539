#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace fovea {

// Follows the onset marks in one observer's recording or trial, whose rows come in order of time.
class OnsetTracker {
 public:
  // An onset belongs to the stimulus of the next row that names one.
  void Start(double time);
  void Stop() { onset_.reset(); }

  // Whether the current onset belongs to this stimulus, or to none yet.
  bool IsOpenFor(std::string_view stimulus) const { return onset_ && (!owner_ || owner_ == stimulus); }

  // The current onset, if it belongs to this stimulus.
  std::optional<double> OnsetOf(std::string_view stimulus, int64_t line);

  // The stimuli that had rows but never an onset, each with its first line.
  std::map<std::string, int64_t> Unaligned() const;

 private:
  struct Presentation {
    int64_t first_line;
    bool aligned = false;
  };

  std::optional<double> onset_;
  std::optional<std::string> owner_;
  std::map<std::string, Presentation, std::less<>> presentations_;
};

// The error for a trial without `onset_message` or, if that is empty, without a stimulus start event.
absl::Status MissingOnset(std::string_view file, int64_t line, std::string_view onset_message);

// Whether `message` holds `words`, and not as a part of longer words: "TRIAL 1" is not in "TRIAL 12".
bool HasWords(std::string_view message, std::string_view words);

}  // namespace fovea
