// Reading frames for an analysis that may be slower than they arrive.
#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include "fovea/media/reader.h"

namespace fovea {

// What happens when the answers are slower than the frames.
enum class OverloadPolicy {
  kEveryFrame,  // Reading waits.
  kKeepUp,      // Reading waits, since a network delivers in bursts. Frames are skipped once it is 2 s behind.
  kLatest,      // Reading never waits, and the analysis skips to the latest frame.
};

OverloadPolicy DefaultOverloadPolicy(const std::string& input, const MediaInfo& info);

// Whether an input can be read only once: anything but a regular file.
bool IsStreamInput(const std::string& input);

// For a progress bar. Nothing if the input's length is unknown.
std::optional<double> ShareDone(const MediaInfo& info, Timestamp time);

struct StreamingOptions {
  OverloadPolicy overload = OverloadPolicy::kEveryFrame;
  std::optional<int> frames_at_once;   // As in ThreadBudget.
  bool keep_pictures = false;          // Each picture stays in memory until its answer has been used.
  std::function<void()> stop_reading;  // Must make the reader return.
  // These two run on the thread that reads. A skipped frame's answer may come much later than this call.
  std::function<void(Timestamp)> on_skip = [](Timestamp) {};
  std::function<absl::Status(const Picture&)> on_first_picture;  // An error ends the input.
};

// Applies OverloadPolicy::kKeepUp. The time between two calls of Next() counts as waiting for the analysis.
class PacedReader {
 public:
  PacedReader(MediaReader& reader, const StreamingOptions& options) : reader_(reader), options_(options) {}

  // The next picture that is not skipped.
  absl::StatusOr<std::optional<TimedPicture>> Next();
  uint32_t index() const { return count_ - 1; }  // Of that picture. Skipped ones count.

  // The time of the oldest skipped picture, if that lies before `limit`. Another thread may call it.
  std::optional<Timestamp> TakeSkipped(Timestamp limit = Timestamp::max());

 private:
  MediaReader& reader_;
  const StreamingOptions& options_;
  uint32_t count_ = 0;
  Timestamp last_time_{};
  std::chrono::steady_clock::time_point last_return_;
  std::chrono::duration<double> backlog_{};

  std::mutex mutex_;
  std::deque<Timestamp> skipped_;
};

}  // namespace fovea
