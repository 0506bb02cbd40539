#include <deque>
#include <utility>

#include "fovea/v1/gaze_service.pb.h"
#include "fovea/wire/convert.h"
#include "server/sessions/frame_session.h"
#include "src/engine/crop_warm_up.h"
#include "src/render/planned_crop.h"

namespace fovea {
namespace {

class PlanCropSession : public FrameSession<v1::PlanCropRequest, v1::PlanCropResponse> {
 public:
  using FrameSession::FrameSession;

  InputOr End() override {
    FOVEA_ASSIGN_OR_RETURN(const std::shared_ptr<Input> last_frames, FrameSession::End());
    return MakeInput([this, last_frames]() -> absl::StatusOr<Jobs> {
      FOVEA_ASSIGN_OR_RETURN(Jobs jobs, last_frames->Unpack(Input::Freshness::kFresh));
      if (!planned_) return jobs;
      jobs.push_back(MakeJob([this](Answers& answers) {
        planned_->Finish();
        ReleaseSettled(answers);
        return absl::OkStatus();
      }));
      return jobs;
    });
  }

 private:
  absl::Status Open(const v1::PlanCropRequest::Open& open, v1::StreamInfo& info) override {
    if (open.overload() == v1::OVERLOAD_LATEST) {
      return InvalidArgument("PlanCrop holds frames back, so it cannot keep up with a camera; ask Predict for a crop");
    }
    LiveCropOptions crop = FromProto(open.crop());
    if (const auto window = engine().resume().last_window()) crop.handover = window;
    FOVEA_RETURN_IF_ERROR(crop.Validate());
    FOVEA_RETURN_IF_ERROR(
        engine().Open({.analyses = {"crop"}, .saliency = {FromProto(open.model())}, .faces = FromProto(open.faces())},
                      open.stills()));
    planned_.emplace(open.crop().aspect(), open.maps(), open.stills());
    FOVEA_ASSIGN_OR_RETURN(lease_, Reserve(context().budget, MostBytes(open.maps()), "planning a crop"));
    if (crop.handover && !open.stills()) {
      planned_->StartFrom(crop.handover->window);
      warm_up_ = CropWarmUp(crop.handover);
    }
    with_receipts_ = open.receipts();
    if (!with_receipts_ && !open.stills()) info.set_window(info.window() + Remit::kCropHeldFrames);
    return absl::OkStatus();
  }

  // All of it is reserved at once, so that the stream never has to stop halfway.
  int64_t MostBytes(bool maps) const {
    constexpr int64_t kAnswerBytes = 1024, kSide = PlannedCrop::kMaxDensitySide,
                      kMapBytes = sizeof(float) * kSide * kSide;
    return planned_->most_director_bytes() + int64_t{Remit::kCropHeldFrames} * (kAnswerBytes + (maps ? kMapBytes : 0));
  }

  absl::Status Answer(v1::FrameStatus status, const Prediction* prediction, Answers& answers) override {
    if (with_receipts_) {
      v1::PlanCropResponse receipt;
      receipt.set_receipt(status.index());
      answers.push_back(receipt.SerializeAsString());
    }
    v1::FrameCrop& crop = held_.emplace_back();
    *crop.mutable_frame() = std::move(status);
    if (prediction == nullptr) {
      planned_->Add({}, std::nullopt);
    } else {
      crop.set_nothing_salient(prediction->densities.front().nothing_salient);
      const std::optional<cv::Rect> earlier = warm_up_.WindowFor(*prediction->crop_scene);
      if (earlier) *crop.mutable_window() = ToCropWindow(*earlier);
      planned_->Add(*prediction, earlier ? std::nullopt : std::optional(*prediction->crop_scene));
    }
    ReleaseSettled(answers);
    return absl::OkStatus();
  }

  void ReleaseSettled(Answers& answers) {
    for (; const std::optional<FrameSaliency> settled = planned_->Take(); held_.pop_front()) {
      v1::PlanCropResponse response;
      v1::FrameCrop& crop = *response.mutable_crop() = std::move(held_.front());
      if (!settled->window.empty()) *crop.mutable_window() = ToCropWindow(settled->window);
      if (!settled->density.empty()) *crop.mutable_map() = ToProto(settled->density);
      if (crop.has_window() && !engine().stills()) engine().resume().NoteWindow(crop.frame(), crop.window());
      response.set_resume_token(engine().resume().TakeNewToken());
      answers.push_back(response.SerializeAsString());
    }
  }

  ByteBudget::Lease lease_;
  std::optional<PlannedCrop> planned_;
  CropWarmUp warm_up_;
  bool with_receipts_ = false;
  std::deque<v1::FrameCrop> held_;  // The answers that wait for their windows.
};

}  // namespace

Route PlanCropRoute() { return RouteTo<v1::PlanCropRequest, PlanCropSession>(); }

}  // namespace fovea
