#include <deque>

#include "fovea/gaze/crop_scene.h"
#include "fovea/reframe/planner.h"
#include "fovea/v1/gaze_service.pb.h"
#include "fovea/wire/crop.h"
#include "fovea/wire/map.h"
#include "server/models/face_models.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/open_crop.h"
#include "server/sessions/pipeline_job.h"
#include "server/sessions/reserve.h"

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
    FOVEA_RETURN_IF_ERROR(CheckCropOptions(open.crop()));
    FOVEA_ASSIGN_OR_RETURN(const NamedFusion model, context().catalogue.ResolveModel(open.model()));
    FOVEA_ASSIGN_OR_RETURN(DensityMaker densities, DensityMaker::Create({model.fusion}));
    FOVEA_ASSIGN_OR_RETURN(OpenFaces faces, OpenFaces::Create(open.faces(), context().catalogue, FaceUse::kStream));
    FOVEA_ASSIGN_OR_RETURN(lease_, Reserve(context().budget, MostBytes(open.maps()), "planning a crop"));
    pipeline_.emplace(std::move(densities), /*fixations=*/0);
    pipeline_->AddFaces(std::move(faces.finder));
    pipeline_->AddCropCues();
    planner_.emplace(open.crop().aspect());
    if (open.crop().has_handover()) planner_->StartFrom(FromProto(open.crop().handover().window()));
    warm_up_.emplace(open.crop());
    with_maps_ = open.maps();
    with_receipts_ = open.receipts();

    info.add_models(model.name);
    info.add_models(faces.model);
    if (!with_receipts_) info.set_window(info.window() + CropPlanner::kMaxHeldFrames);
    NeedDetail(pipeline_->detail());
    return absl::OkStatus();
  }

  // All of it is reserved at once, so that the stream never has to stop halfway.
  static int64_t MostBytes(bool maps) {
    constexpr int64_t kAnswerBytes = 1024, kMapBytes = sizeof(float) * kMapSide * kMapSide;
    constexpr int64_t kFrames = CropPlanner::kMaxHeldFrames;
    return CropPlanner::kMaxBytes + kFrames * (kAnswerBytes + (maps ? kMapBytes : 0));
  }

  std::unique_ptr<Job> JobFor(Arrival arrival) override {
    return MakeHoldingJob(*pipeline_, std::move(arrival), context().metrics,
                          std::bind_front(&PlanCropSession::Hold, this));
  }

  absl::Status Hold(v1::FrameStatus status, const Prediction* prediction, Answers& answers) {
    if (with_receipts_) {
      v1::PlanCropResponse receipt;
      receipt.set_receipt(status.index());
      answers.push_back(receipt.SerializeAsString());
    }
    v1::FrameCrop& crop = held_.emplace_back();
    std::optional<CropScene> scene;
    if (prediction != nullptr) {
      const Density& density = prediction->densities.front();
      crop.set_nothing_salient(density.nothing_salient);
      if (with_maps_) {
        const bool small = std::max(density.map.cols, density.map.rows) <= kMapSide;
        *crop.mutable_map() = ToProto(
            small ? density.map : ToDensity(Resample(density.map, ViewSize(prediction->display_size, View::k88))));
      }
      if (const std::optional<v1::CropWindow> window = warm_up_->WindowFor(status)) {
        *crop.mutable_window() = *window;
      } else {
        scene = SceneToCrop(*prediction, status.time_seconds());
      }
    }
    *crop.mutable_frame() = std::move(status);
    Release(planner_->Add(std::move(scene)), answers);
    return absl::OkStatus();
  }

  void Release(const std::vector<cv::Rect>& windows, Answers& answers) {
    for (const cv::Rect& window : windows) {
      v1::PlanCropResponse response;
      *response.mutable_crop() = std::move(held_.front());
      held_.pop_front();
      if (!window.empty()) *response.mutable_crop()->mutable_window() = ToCropWindow(window);
      answers.push_back(response.SerializeAsString());
    }
  }

  ByteBudget::Lease lease_;
  std::optional<Pipeline> pipeline_;
  std::optional<CropPlanner> planner_;
  std::optional<CropWarmUp> warm_up_;
  bool with_maps_ = false;
  bool with_receipts_ = false;
  std::deque<v1::FrameCrop> held_;  // The answers that wait for their windows.
};

}  // namespace

Route PlanCropRoute() { return RouteTo<v1::PlanCropRequest, PlanCropSession>(); }

}  // namespace fovea
