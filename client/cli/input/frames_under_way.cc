#include "client/cli/input/frames_under_way.h"

#include <utility>

#include "fovea/base/limits.h"

namespace fovea {

bool FramesUnderWay::AwaitRoom() {
  constexpr int64_t kMaxBytes = 96 * kMebibyte;
  std::unique_lock lock(mutex_);
  changed_.wait(lock,
                [this] { return closed_ || (bytes_ < kMaxBytes && (!limits_.frames || sent_ < *limits_.frames)); });
  return !closed_;
}

void FramesUnderWay::Add(const TimedPicture& timed) {
  const std::lock_guard lock(mutex_);
  entries_.push_back({{limits_.keep_pictures ? timed.picture : Picture(), timed.time}});
  bytes_ += entries_.back().timed.picture.ByteSize();
  ++sent_;
}

void FramesUnderWay::DropNewestPicture() {
  const std::lock_guard lock(mutex_);
  if (!entries_.empty()) bytes_ -= std::exchange(entries_.back().timed.picture, {}).ByteSize();
}

void FramesUnderWay::AddSkipped(Timestamp time) {
  const std::lock_guard lock(mutex_);
  entries_.push_back({.timed = {.time = time}, .skipped = true});
}

std::optional<Timestamp> FramesUnderWay::TakeSkipped() {
  const std::lock_guard lock(mutex_);
  if (entries_.empty() || !entries_.front().skipped) return std::nullopt;
  const Timestamp time = entries_.front().timed.time;
  entries_.pop_front();
  return time;
}

std::optional<TimedPicture> FramesUnderWay::Oldest() {
  const std::lock_guard lock(mutex_);
  return entries_.empty() ? std::nullopt : std::optional(entries_.front().timed);
}

void FramesUnderWay::RemoveOldest() {
  const std::lock_guard lock(mutex_);
  bytes_ -= entries_.front().timed.picture.ByteSize();
  entries_.pop_front();
  --sent_;
  changed_.notify_one();
}

void FramesUnderWay::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_one();
}

}  // namespace fovea
