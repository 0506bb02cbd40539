#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "fovea/frame/picture.h"

namespace fovea {

// The frames that have been sent and whose answers are not yet used, in order. One thread adds and another takes.
class FramesUnderWay {
 public:
  explicit FramesUnderWay(std::optional<int> max_frames) : max_frames_(max_frames) {}

  // Waits until another frame may be read. False once closed.
  bool AwaitRoom();
  void Add(const TimedPicture& timed);
  void DropNewestPicture();

  // Empty if the server answers more frames than were sent.
  std::optional<TimedPicture> Oldest();
  void RemoveOldest();
  void Close();

 private:
  const std::optional<int> max_frames_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<TimedPicture> frames_;
  int64_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace fovea
