#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "server/frames/packet_intake.h"
#include "server/frames/received_frame.h"
#include "server/frames/sound_intake.h"
#include "server/sessions/session.h"
#include "src/media/read/decode.h"

namespace fovea {

// Fills in everything except the models.
v1::StreamInfo StreamInfoOf(const SessionContext& context, Detail detail = Detail::kNone);

// What a still's header says, or why the server does not decode it.
absl::StatusOr<StillFacts> AdmitStill(std::string_view bytes, const ServerLimits& limits);

// A frame that stands alone: raw pixels, a still or an upload.
ReceivedFrame ReceiveFrame(v1::Frame frame, const SessionContext& context, Detail detail = Detail::kNone);

// The same, loaded at once. A bad frame is an error.
absl::StatusOr<std::shared_ptr<const Frame>> LoadFrame(v1::Frame frame, const SessionContext& context, Detail detail);

// Turns one stream's frames, sent in any of the four ways, into one job each.
class FrameIntake {
 public:
  // Called in the order of the answers, from Input::Unpack.
  using JobMaker = std::function<std::unique_ptr<Job>(ReceivedFrame)>;

  FrameIntake(const SessionContext& context, JobMaker make_job);

  // For the frames that are unpacked from now on.
  void set_detail(Detail detail);
  void Listen() { sound_.emplace(context_.budget); }  // Until then their sound is ignored.

  std::unique_ptr<Input> Accept(v1::Frame frame, v1::Overload overload);

  // For the frames that the video decoder still holds.
  std::unique_ptr<Input> End();

 private:
  class FrameInput;

  Jobs MakeJobs(std::vector<ReceivedFrame> answerable);

  SessionContext context_;
  JobMaker make_job_;
  PacketIntake video_;
  std::optional<SoundIntake> sound_;
  Detail detail_ = Detail::kNone;
  std::atomic<bool> may_drop_ = false;
  uint32_t last_index_ = 0;  // Of the last frame that is analysed.
};

}  // namespace fovea
