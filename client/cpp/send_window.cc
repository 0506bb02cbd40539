#include "client/cpp/send_window.h"

#include <algorithm>

namespace fovea {

v1::FrameStatus SkippedStatus(uint32_t index, double time_seconds) {
  v1::FrameStatus status;
  status.set_index(index);
  status.set_time_seconds(time_seconds);
  status.set_skipped(true);
  return status;
}

bool SendWindow::Await(size_t size, size_t held) {
  std::unique_lock lock(mutex_);
  if (unanswered_ >= held + size) {
    constexpr size_t kLongestBurst = 4;
    resume_at_ = held + size - std::clamp<size_t>(size / 2, 1, kLongestBurst);
    changed_.wait(lock, [&] { return closed_ || unanswered_ <= resume_at_; });
  }
  if (closed_) return false;
  frames_.emplace_back();
  ++unanswered_;
  return true;
}

bool SendWindow::TakeOrSkip(size_t size, v1::FrameStatus skipped) {
  const std::lock_guard lock(mutex_);
  if (unanswered_ >= live_.Size(size) && !closed_) {
    frames_.emplace_back(std::move(skipped));
    return false;
  }
  frames_.emplace_back();
  ++unanswered_;
  return true;
}

std::optional<v1::FrameStatus> SendWindow::PopSkipped() {
  const std::lock_guard lock(mutex_);
  if (frames_.empty() || !frames_.front()) return std::nullopt;
  std::optional<v1::FrameStatus> skipped = std::move(frames_.front());
  frames_.pop_front();
  return skipped;
}

void SendWindow::Answered(bool skipped) {
  const std::lock_guard lock(mutex_);
  if (frames_.empty()) return;
  frames_.pop_front();
  --unanswered_;
  live_.Answered(skipped);
  if (unanswered_ == resume_at_) changed_.notify_one();
}

void SendWindow::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_one();
}

}  // namespace fovea
