#pragma once

#include <chrono>
#include <deque>

#include <grpcpp/generic/generic_stub.h>

#include "fovea/client/camera_load.h"
#include "fovea/client/live_window.h"

namespace fovea {

// What the cameras of one run share.
struct LoadRig {
  const CameraLoad& load;
  const std::function<void(const FrameTiming&)>& report;
  std::vector<grpc::Slice> clip;  // Each is a PredictRequest, but for the frame's index and time.
  grpc::CompletionQueue queue;
  std::chrono::steady_clock::time_point start;
  int opening = 0;     // Streams that have neither opened nor failed.
  int operations = 0;  // Under way on the queue.
  absl::Status first_error;

  double Now() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); }
};

// One stream of a CameraLoad. It must outlive its operations.
class LoadCamera {
 public:
  using Handler = std::function<void(bool ok)>;  // What the queue's tags point to.

  // `phase` is when its first frame is due.
  LoadCamera(LoadRig& rig, const Connection& connection, double phase);

  double next_due() const { return Due(captured_); }
  void Capture();

  // Drops the frames that it has not sent, and ends once the rest are answered.
  void Close();
  void Cancel() { context_->TryCancel(); }

 private:
  double Due(uint32_t index) const { return phase_ + index / rig_.load.frames_per_second; }
  void* Begin(Handler& handler);
  void Settle(uint32_t index, FrameTiming::Kind kind) const;
  size_t Window();
  void Send();
  void OnRead(bool ok);
  void OnFinish();

  LoadRig& rig_;
  const Connection connection_;
  const double phase_;
  const std::shared_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  grpc::ByteBuffer received_;
  v1::PredictResponse response_;
  grpc::Status status_;
  Handler started_;
  Handler written_;
  Handler read_ = [this](bool ok) { OnRead(ok); };
  Handler finished_ = [this](bool) { OnFinish(); };

  uint32_t captured_ = 0;
  std::deque<uint32_t> unsent_;
  std::deque<uint32_t> unanswered_;
  size_t offered_window_ = 0;
  LiveWindow live_window_;
  bool opened_ = false;
  bool may_write_ = false;
  bool closing_ = false;
  bool half_closed_ = false;
  bool ended_ = false;
};

}  // namespace fovea
