#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "src/media/net/input_name.h"

namespace fovea {

// Results on standard output; messages on standard error, above a progress bar if that is a terminal. Thread-safe.
class Console {
 public:
  explicit Console(SecretFilter secrets);
  ~Console();

  // One line or several. The last line feed may be left out.
  void Result(std::string_view lines);

  // Cancelled once a result could not be written, as when `head` has closed the pipe. Work that only prints should then
  // stop.
  absl::Status CheckResultsAreRead();

  void Say(std::string_view line);
  void Complain(const absl::Status& error);

  // `share` runs from 0 to 1, and is unknown for a live source. Calls that come too fast to read are ignored.
  void Progress(std::string_view label, std::optional<double> share, std::string_view detail);

 private:
  void EraseBar();

  const SecretFilter secrets_;
  const bool terminal_;
  std::mutex mutex_;
  bool bar_shown_ = false;
  std::chrono::steady_clock::time_point last_drawn_;
};

}  // namespace fovea
