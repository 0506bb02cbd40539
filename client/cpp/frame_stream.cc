#include "fovea/client/frame_stream.h"

#include <climits>
#include <utility>

#include "client/cpp/resuming_call.h"
#include "client/cpp/send_window.h"
#include "fovea/client/client.h"
#include "fovea/client/faces.h"
#include "fovea/client/trajectories.h"
#include "fovea/frame/frame.h"
#include "src/wire/dropped_sound.h"
#include "src/wire/frame.h"

namespace fovea {
namespace {

auto& AnswerIn(v1::PredictResponse& response) { return *response.mutable_prediction(); }
auto& AnswerIn(v1::PlanCropResponse& response) { return *response.mutable_crop(); }
auto& AnswerIn(v1::ComputeResponse& response) { return *response.mutable_maps(); }
auto& AnswerIn(v1::DetectResponse& response) { return *response.mutable_faces(); }
auto& AnswerIn(v1::LocateResponse& response) { return *response.mutable_points(); }
auto& AnswerIn(v1::AnticipateResponse& response) { return *response.mutable_balls(); }

// A planned crop leaves hundreds of frames unanswered, so it keeps each at the least size that gives the same maps.
// If one is sent again, its faces are found at that size too. Null if the frame cannot be made smaller.
ReplayLog::Thumbnail ThumbnailOf(const std::shared_ptr<v1::PlanCropRequest>& request) {
  const absl::StatusOr<Picture> picture = PixelsFromProto({request, &request->frame()}, FrameLimits());
  if (!picture.ok() || std::max(picture->size.width, picture->size.height) < 2 * kViewLongSide) return nullptr;
  auto thumbnail = std::make_shared<v1::PlanCropRequest>();
  *thumbnail->mutable_frame() = ShrunkToProto({*picture}, kViewLongSide);
  thumbnail->mutable_frame()->set_time_seconds(request->frame().time_seconds());
  if (request->frame().has_sound()) *thumbnail->mutable_frame()->mutable_sound() = request->frame().sound();
  return thumbnail;
}

template <typename Request, typename Response, typename Answer>
class ResumingFrameStream final : public FrameStream<Request, Response, Answer> {
  // A planned crop holds its answers back, so there a receipt is what makes room for the next frame.
  static constexpr bool kHasReceipts = std::is_same_v<Response, v1::PlanCropResponse>;

 public:
  static ResumingCall::Parts Split(google::protobuf::Message& message) {
    auto& response = static_cast<Response&>(message);
    if (response.has_opened()) return {.opened = &response.opened()};
    if constexpr (kHasReceipts) {
      if (!response.has_crop()) return {.receipt = response.has_receipt()};
    }
    ResumingCall::Parts parts{.frame = AnswerIn(response).mutable_frame()};
    if constexpr (requires { response.resume_token(); }) parts.resume_token = &response.resume_token();
    return parts;
  }

  ResumingFrameStream(std::unique_ptr<ResumingCall> call, bool latest, uint32_t max_window)
      : call_(std::move(call)), latest_(latest), window_size_(std::min(call_->info().window(), max_window)) {}

  const v1::StreamInfo& info() const override { return call_->info(); }
  void CloseSending() override { call_->CloseWriting(); }

  Sent Send(v1::Frame frame) override {
    PrependSound(std::exchange(dropped_sound_, {}), frame);
    if (latest_ && !frame.has_packet()) {
      if (!window_.TakeOrSkip(window_size_, SkippedStatus(frame.index(), frame.time_seconds()))) {
        dropped_sound_ = std::move(*frame.mutable_sound());
        return Sent::kDropped;
      }
    } else if (!window_.Await(window_size_, frame.has_packet() ? kMaxHeldPackets : 0)) {
      return Sent::kEnded;
    }
    auto request = std::make_shared<Request>();
    v1::Frame& placed = *request->mutable_frame() = std::move(frame);
    ReplayLog::Thumbnail thumbnail;
    if constexpr (kHasReceipts) thumbnail = call_->stills() ? nullptr : ThumbnailOf(request);
    return call_->Write(std::move(request), placed, std::move(thumbnail)) ? Sent::kYes : Sent::kEnded;
  }

  absl::StatusOr<std::optional<Answer>> Receive() override {
    if (std::optional<v1::FrameStatus> skipped = window_.PopSkipped()) {
      Answer answer;
      *answer.mutable_frame() = *std::move(skipped);
      return answer;
    }
    Response response;
    absl::StatusOr<bool> replied = call_->Read(response);
    if constexpr (kHasReceipts) {
      for (; replied.value_or(false) && response.has_receipt(); replied = call_->Read(response)) {
        // On the wire frames count from 0. Those that are sent again after a break get their receipts again.
        for (; receipts_ <= response.receipt(); ++receipts_) window_.Answered();
      }
    }
    if (replied.value_or(false)) {
      if (!kHasReceipts) window_.Answered(AnswerIn(response).frame().skipped());
      return std::move(AnswerIn(response));
    }
    window_.Close();
    FOVEA_RETURN_IF_ERROR(replied.status());
    return std::nullopt;
  }

  void Cancel() override {
    call_->Cancel();
    window_.Close();
  }

 private:
  const std::unique_ptr<ResumingCall> call_;
  const bool latest_;
  const uint32_t window_size_;
  SendWindow window_;
  v1::Sound dropped_sound_;  // Belongs to Send().
  uint64_t receipts_ = 0;
};

}  // namespace

template <typename Request, typename Response, typename Answer>
auto FrameStream<Request, Response, Answer>::Open(const Connection& connection, typename Request::Open open,
                                                  std::optional<int> frames_at_once)
    -> absl::StatusOr<std::unique_ptr<FrameStream>> {
  using Body = ResumingFrameStream<Request, Response, Answer>;
  if constexpr (requires { open.receipts(); }) open.set_receipts(true);
  FOVEA_ASSIGN_OR_RETURN(auto call, (ResumingCall::Open<Request, Response>(connection, open, Body::Split)));
  return std::make_unique<Body>(std::move(call), open.overload() == v1::OVERLOAD_LATEST,
                                std::max(frames_at_once.value_or(INT_MAX), 1));
}

template class FrameStream<v1::PredictRequest, v1::PredictResponse, v1::Prediction>;
template class FrameStream<v1::PlanCropRequest, v1::PlanCropResponse, v1::FrameCrop>;
template class FrameStream<v1::ComputeRequest, v1::ComputeResponse, v1::FrameMaps>;
template class FrameStream<v1::DetectRequest, v1::DetectResponse, v1::FrameFaces>;
template class FrameStream<v1::LocateRequest, v1::LocateResponse, v1::FramePoints>;
template class FrameStream<v1::AnticipateRequest, v1::AnticipateResponse, v1::AnticipatedBalls>;

}  // namespace fovea
