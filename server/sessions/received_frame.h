#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <absl/status/statusor.h>

#include "fovea/frame/frame.h"
#include "fovea/v1/common.pb.h"
#include "fovea/v1/frame.pb.h"
#include "server/observing/metrics.h"

namespace fovea {

// What ReceivedFrame::frame_bytes() can come to for a still of this size.
int64_t MostFrameBytes(cv::Size still, Detail detail);

// A frame that is owed an answer, however it was sent. Its picture is made late, so that workers do that in parallel.
class ReceivedFrame {
 public:
  using Loader = std::function<absl::StatusOr<Picture>()>;

  // With no loader, the frame is skipped.
  ReceivedFrame(const v1::Frame& frame, Loader loader, Detail detail = Detail::kNone);

  // Call it once. Null if the frame is skipped or bad. Either way it completes status(). The frame counts
  // against the budget until the running job is done, so this may wait for memory.
  std::shared_ptr<const Frame> Load(RpcMetrics& metrics);

  // About the most memory that the loaded frame comes to take.
  int64_t frame_bytes() const { return frame_bytes_; }

  v1::FrameStatus& status() { return status_; }
  bool skipped() const { return !loader_; }

  // How many frames just before this one were dropped under load, by the client or here.
  uint32_t dropped_before = 0;
  std::optional<v1::HeadState> head;

 private:
  v1::FrameStatus status_;
  absl::StatusOr<Timestamp> time_;
  Loader loader_;
  Detail detail_;
  int64_t frame_bytes_ = 0;
};

}  // namespace fovea
