#include "client/cli/predict/live_overlay.h"

#include <utility>

#include "fovea/base/status.h"
#include "src/media/write/writer.h"

namespace fovea {

LiveOverlay::LiveOverlay(std::unique_ptr<Viewer> viewer, bool skips, const std::atomic<bool>& interrupted,
                         std::function<void()> left)
    : viewer_(std::move(viewer)), skips_(skips), interrupted_(interrupted), sender_([this, left = std::move(left)] {
        sent_ = SendAll();
        if (!sent_.ok() && !interrupted_ && !finishing_) left();
        const std::lock_guard lock(mutex_);
        stopped_ = true;
        changed_.notify_all();
      }) {}

LiveOverlay::~LiveOverlay() { StopSending(); }

void LiveOverlay::Show(const TimedPicture& frame, OverlayMarks marks) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return skips_ || !waiting_ || stopped_; });
  waiting_ = Marked{frame, std::move(marks)};
  changed_.notify_all();
}

absl::Status LiveOverlay::Finish() {
  StopSending();
  FOVEA_RETURN_IF_ERROR(viewer_->Close([this] { return skips_ || interrupted_; }));
  return absl::IsCancelled(sent_) ? absl::OkStatus() : sent_;
}

void LiveOverlay::StopSending() {
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  changed_.notify_all();
  if (sender_.joinable()) sender_.join();
}

bool LiveOverlay::ShouldGiveUp() const { return interrupted_ || (skips_ && finishing_); }

absl::Status LiveOverlay::SendAll() {
  const std::unique_ptr<OverlayWriter> overlay = OverlayWriter::Into(MakeStreamWriter(
      [this](std::string_view bytes) { return viewer_->Send(bytes, [this] { return ShouldGiveUp(); }); }));
  // The viewer may also leave while no pictures come.
  for (constexpr std::chrono::milliseconds kCheckInterval(100); !viewer_->HasLeft();) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, kCheckInterval, [this] { return waiting_ || finishing_; })) continue;
    const std::optional<Marked> next = std::exchange(waiting_, std::nullopt);
    lock.unlock();
    changed_.notify_all();
    if (!next) return overlay->Finish();
    FOVEA_RETURN_IF_ERROR(overlay->Write(next->frame, next->marks));
  }
  return absl::CancelledError();
}

}  // namespace fovea
