#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <absl/status/statusor.h>

#include "fovea/v1/common.pb.h"
#include "fovea/v1/frame.pb.h"
#include "server/observing/metrics.h"
#include "src/engine/engine.h"

namespace fovea {

// A frame that is owed an answer, however it was sent. Its picture is decoded lazily, on the workers.
class ReceivedFrame {
 public:
  using Loader = std::function<absl::StatusOr<Picture>()>;

  // With no loader, the frame is skipped.
  ReceivedFrame(const v1::Frame& frame, Loader loader, Detail detail = Detail::kNone);

  // Call it once. It gives no frame if that is skipped or bad, and completes status() either way.
  SizedFrame Load(RpcMetrics& metrics);

  v1::FrameStatus& status() { return status_; }
  bool skipped() const { return !loader_; }
  const absl::StatusOr<Timestamp>& time() const { return time_; }

  // How many frames just before this one were dropped under load, by the client or here.
  uint32_t dropped_before = 0;
  std::optional<v1::HeadState> head;
  std::vector<float> sound;  // For Frame::sound().

 private:
  v1::FrameStatus status_;
  absl::StatusOr<Timestamp> time_;
  Loader loader_;
  Detail detail_;
};

}  // namespace fovea
