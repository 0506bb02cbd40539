#include <deque>
#include <utility>

#include "fovea/v1/gaze_service.pb.h"
#include "fovea/wire/convert.h"
#include "server/sessions/frame_session.h"
#include "src/engine/crop_warm_up.h"
#include "src/reframe/planner.h"
#include "src/wire/crop.h"

namespace fovea {
namespace {

class PlanCropSession : public FrameSession<v1::PlanCropRequest, v1::PlanCropResponse> {
 public:
  using FrameSession::FrameSession;

  InputOr End() override {
    FOVEA_ASSIGN_OR_RETURN(const std::shared_ptr<Input> last_frames, FrameSession::End());
    return MakeInput([this, last_frames]() -> absl::StatusOr<Jobs> {
      FOVEA_ASSIGN_OR_RETURN(Jobs jobs, last_frames->Unpack(Input::Freshness::kFresh));
      if (!planner_) return jobs;
      jobs.push_back(MakeJob([this](Answers& answers) {
        Release(planner_->Finish(), answers);
        return absl::OkStatus();
      }));
      return jobs;
    });
  }

 private:
  static constexpr int kMapSide = 88;

  absl::Status Open(const v1::PlanCropRequest::Open& open, v1::StreamInfo& info) override {
    if (open.overload() == v1::OVERLOAD_LATEST) {
      return InvalidArgument("PlanCrop holds frames back, so it cannot keep up with a camera; ask Predict for a crop");
    }
    FOVEA_ASSIGN_OR_RETURN(LiveCropOptions crop, FromProto(open.crop()));
    if (const auto window = engine().resume().last_window()) crop.handover = window;
    FOVEA_RETURN_IF_ERROR(crop.Validate());
    FOVEA_RETURN_IF_ERROR(
        engine().Open({.analyses = {"crop"}, .saliency = {FromProto(open.model())}, .faces = FromProto(open.faces())},
                      open.stills()));
    FOVEA_ASSIGN_OR_RETURN(lease_, Reserve(context().budget, MostBytes(open.maps()), "planning a crop"));
    aspect_ = open.crop().aspect();
    planner_.emplace(aspect_);
    if (crop.handover) planner_->StartFrom(crop.handover->window);
    warm_up_ = CropWarmUp(crop.handover);
    with_maps_ = open.maps();
    with_receipts_ = open.receipts();
    if (!with_receipts_ && !open.stills()) info.set_window(info.window() + CropPlanner::kMaxHeldFrames);
    return absl::OkStatus();
  }

  static int64_t MostAnswerBytes(bool maps) {
    constexpr int64_t kAnswerBytes = 1024, kMapBytes = sizeof(float) * kMapSide * kMapSide;
    return kAnswerBytes + (maps ? kMapBytes : 0);
  }

  // All of it is reserved at once, so that the stream never has to stop halfway.
  static int64_t MostBytes(bool maps) {
    return CropPlanner::kMaxBytes + int64_t{CropPlanner::kMaxHeldFrames} * MostAnswerBytes(maps);
  }

  absl::Status Answer(v1::FrameStatus status, const Prediction* prediction, Answers& answers) override {
    v1::FrameCrop crop;
    std::optional<CropScene> scene;
    if (prediction != nullptr) {
      const Density& density = prediction->densities.front();
      crop.set_nothing_salient(density.nothing_salient);
      if (with_maps_) {
        const bool small = std::max(density.map.cols, density.map.rows) <= kMapSide;
        *crop.mutable_map() = ToProto(
            small ? density.map : ToDensity(Resample(density.map, ViewSize(prediction->display_size, View::k88))));
      }
      scene = *prediction->crop_scene;
      scene->seconds = status.time_seconds();
      if (const auto window = engine().stills() ? std::nullopt : warm_up_.WindowFor(*prediction)) {
        *crop.mutable_window() = ToCropWindow(*window);
        scene.reset();
      }
    }
    *crop.mutable_frame() = std::move(status);
    Hold(std::move(crop), std::move(scene), answers);
    return absl::OkStatus();
  }

  // A frame that is bad, or that an earlier stream has cropped, has no scene.
  void Hold(v1::FrameCrop crop, std::optional<CropScene> scene, Answers& answers) {
    if (with_receipts_) {
      v1::PlanCropResponse receipt;
      receipt.set_receipt(crop.frame().index());
      answers.push_back(receipt.SerializeAsString());
    }
    if (engine().stills()) {
      held_.push_back(std::move(crop));
      return Release({scene ? CropStill(*std::move(scene), aspect_) : cv::Rect()}, answers);
    }
    held_.push_back(std::move(crop));
    Release(planner_->Add(std::move(scene)), answers);
  }

  void Release(const std::vector<cv::Rect>& windows, Answers& answers) {
    for (const cv::Rect& window : windows) {
      v1::PlanCropResponse response;
      v1::FrameCrop& crop = *response.mutable_crop() = std::move(held_.front());
      held_.pop_front();
      if (!window.empty()) *crop.mutable_window() = ToCropWindow(window);
      if (crop.has_window() && !engine().stills()) engine().resume().NoteWindow(crop.frame(), crop.window());
      response.set_resume_token(engine().resume().TakeNewToken());
      answers.push_back(response.SerializeAsString());
    }
  }

  ByteBudget::Lease lease_;
  double aspect_ = 1;
  std::optional<CropPlanner> planner_;
  CropWarmUp warm_up_;
  bool with_maps_ = false;
  bool with_receipts_ = false;
  std::deque<v1::FrameCrop> held_;  // The answers that wait for their windows.
};

}  // namespace

Route PlanCropRoute() { return RouteTo<v1::PlanCropRequest, PlanCropSession>(); }

}  // namespace fovea
