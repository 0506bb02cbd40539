#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "fovea/client/frame_stream.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

// GazeService.PlanCrop, used as a FrameStream is. Its answers trail by up to a shot, so send on one thread and receive
// on another. To be able to resume, it keeps the unanswered frames as they were sent: about 360, in at most 1 GiB.
// Destroying it cancels it.
class CropStream {
 public:
  using Answer = v1::FrameCrop;

  // At most `frames_at_once` frames are then being read or analysed, which bounds the threads that they keep busy.
  static absl::StatusOr<std::unique_ptr<CropStream>> Open(const Connection& connection, v1::PlanCropRequest::Open open,
                                                          std::optional<int> frames_at_once = std::nullopt);

  ~CropStream();

  const v1::StreamInfo& info() const;

  // Shrinks the picture to what the server needs, and sends it.
  Sent Send(const TimedPicture& timed, uint32_t index);
  // Returns once the server has room for another frame.
  Sent Send(v1::Frame frame);
  void CloseSending();

  // The next answer, or nothing once the stream has ended well.
  absl::StatusOr<std::optional<Answer>> Receive();

  // From any thread.
  void Cancel();

 private:
  void End();

  std::unique_ptr<class ResumingCall> call_;
  uint32_t window_ = 1;

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  uint32_t sent_ = 0;
  uint32_t analysed_ = 0;
  bool ended_ = false;
};

}  // namespace fovea
