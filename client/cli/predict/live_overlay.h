#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "client/cli/drawing/overlay.h"
#include "client/cli/predict/viewer.h"

namespace fovea {

// An overlay that goes to a viewer as it is made. A thread of its own paints and sends it, and at most one picture
// waits for that thread.
class LiveOverlay {
 public:
  // With `skips`, a picture that is still waiting gives way to the next, so a slow viewer holds nothing up. Without,
  // Show() waits. `left` is called, from another thread, if the viewer leaves or fails. `interrupted` ends every wait.
  LiveOverlay(std::unique_ptr<Viewer> viewer, bool skips, const std::atomic<bool>& interrupted,
              std::function<void()> left);
  ~LiveOverlay();

  void Show(const TimedPicture& frame, OverlayMarks marks);

  // Sends what is left. A viewer that has left is no error.
  absl::Status Finish();

 private:
  struct Marked {
    TimedPicture frame;
    OverlayMarks marks;
  };

  absl::Status SendAll();
  bool ShouldGiveUp() const;
  void StopSending();

  const std::unique_ptr<Viewer> viewer_;
  const bool skips_;
  const std::atomic<bool>& interrupted_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Marked> waiting_;
  std::atomic<bool> finishing_ = false;
  bool stopped_ = false;
  absl::Status sent_;
  std::thread sender_;
};

}  // namespace fovea
