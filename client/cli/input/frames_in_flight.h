#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "fovea/base/limits.h"
#include "fovea/frame/picture.h"

namespace fovea {

// The frames that have been sent and whose answers are not yet used, in order. One thread adds and another takes.
class FramesInFlight {
 public:
  explicit FramesInFlight(std::optional<int> max_frames) : max_frames_(max_frames) {}

  // Waits until another frame may be read. False once closed.
  bool AwaitRoom() {
    constexpr int64_t kMaxBytes = 96 * kMebibyte;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] {
      return closed_ || (bytes_ < kMaxBytes && (!max_frames_ || std::ssize(frames_) < *max_frames_));
    });
    return !closed_;
  }

  void Add(const TimedPicture& timed) {
    const std::lock_guard lock(mutex_);
    frames_.push_back(timed);
    bytes_ += timed.picture.ByteSize();
  }

  void DropNewestPicture() {
    const std::lock_guard lock(mutex_);
    if (!frames_.empty()) bytes_ -= std::exchange(frames_.back().picture, {}).ByteSize();
  }

  // Empty if the server answers more frames than were sent.
  std::optional<TimedPicture> Oldest() {
    const std::lock_guard lock(mutex_);
    return frames_.empty() ? std::nullopt : std::optional(frames_.front());
  }

  void RemoveOldest() {
    const std::lock_guard lock(mutex_);
    bytes_ -= frames_.front().picture.ByteSize();
    frames_.pop_front();
    changed_.notify_one();
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_one();
  }

 private:
  const std::optional<int> max_frames_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<TimedPicture> frames_;
  int64_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace fovea
