#include "client/cli/input/frames_under_way.h"

#include <utility>

#include "fovea/base/limits.h"

namespace fovea {

bool FramesUnderWay::AwaitRoom() {
  constexpr int64_t kMaxBytes = 96 * kMebibyte;
  std::unique_lock lock(mutex_);
  changed_.wait(
      lock, [this] { return closed_ || (bytes_ < kMaxBytes && (!max_frames_ || std::ssize(frames_) < *max_frames_)); });
  return !closed_;
}

void FramesUnderWay::Add(const TimedPicture& timed) {
  const std::lock_guard lock(mutex_);
  frames_.push_back(timed);
  bytes_ += timed.picture.ByteSize();
}

void FramesUnderWay::DropNewestPicture() {
  const std::lock_guard lock(mutex_);
  if (!frames_.empty()) bytes_ -= std::exchange(frames_.back().picture, {}).ByteSize();
}

std::optional<TimedPicture> FramesUnderWay::Oldest() {
  const std::lock_guard lock(mutex_);
  return frames_.empty() ? std::nullopt : std::optional(frames_.front());
}

void FramesUnderWay::RemoveOldest() {
  const std::lock_guard lock(mutex_);
  bytes_ -= frames_.front().picture.ByteSize();
  frames_.pop_front();
  changed_.notify_one();
}

void FramesUnderWay::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_one();
}

}  // namespace fovea
