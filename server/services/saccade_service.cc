#include "server/services/saccade_session.h"
#include "server/sessions/frame_intake.h"
#include "src/payload/points.h"
#include "src/saccade/calibration_vision.h"
#include "src/wire/motor_map.h"

namespace fovea {
namespace {

class CommandSession : public SaccadeSession<v1::CommandRequest, v1::CommandResponse> {
 public:
  using SaccadeSession::SaccadeSession;

 private:
  absl::Status Open(const v1::CommandRequest::Open& open, v1::CommandResponse& response) override {
    std::optional<Device> device;
    if (open.has_device()) {
      FOVEA_ASSIGN_OR_RETURN(device, FromProto(open.device()));
    }
    FOVEA_ASSIGN_OR_RETURN(auto opened, ModelLoader(context().catalogue).LoadMotorMap(open.map(), device));
    context().metrics.RunsAnalysis(kSaccadesMetric);
    origin_ = opened.id;
    context().metrics.UsesModel(origin_.ToString());
    controller_.emplace(std::move(opened.model));
    response.mutable_opened()->set_map(origin_.ToString());
    *response.mutable_opened()->mutable_device() = ToProto(controller_->device());
    return absl::OkStatus();
  }

  absl::Status Step(v1::CommandRequest& request, v1::CommandResponse& response) override {
    FOVEA_ASSIGN_OR_RETURN(const Observation observation, FromProto(request.observation()));
    FOVEA_ASSIGN_OR_RETURN(const SaccadeDecision decision, controller_->Decide(observation));
    if (decision.learning) ++lessons_[*decision.learning];
    *response.mutable_decision() = ToProto(decision);
    return absl::OkStatus();
  }

  const MotorMap& map() const override { return controller_->map(); }
  const Device& limits() const override { return controller_->device(); }
  VersionId origin() const override { return origin_; }

  ModelCard Card() const override {
    return {.summary =
                fmt::format("{} after use: {} landings learned, {} rejected, {} changes of the motors",
                            origin_.ToString(), lessons_.at(LearningOutcome::kLearned),
                            lessons_.at(LearningOutcome::kRejected), lessons_.at(LearningOutcome::kMotorsChanged))};
  }

  VersionId origin_;
  std::optional<SaccadeController> controller_;
  std::map<LearningOutcome, int64_t> lessons_ = {
      {LearningOutcome::kLearned, 0}, {LearningOutcome::kRejected, 0}, {LearningOutcome::kMotorsChanged, 0}};
};

class CalibrateSession : public SaccadeSession<v1::CalibrateRequest, v1::CalibrateResponse> {
 public:
  using SaccadeSession::SaccadeSession;

 private:
  absl::Status Open(const v1::CalibrateRequest::Open& open, v1::CalibrateResponse& response) override {
    FOVEA_ASSIGN_OR_RETURN(const Device device, FromProto(open.device()));
    FOVEA_ASSIGN_OR_RETURN(const CalibrationOptions options, FromProto(open));
    if (!open.name().empty()) {
      FOVEA_ASSIGN_OR_RETURN(Catalogue* const catalogue, context().changes.Get());
      FOVEA_RETURN_IF_ERROR(catalogue->CheckCanAdd(open.name(), kMotorMapKind));
    }
    FOVEA_ASSIGN_OR_RETURN(calibration_, Calibration::Create(device, options));
    FOVEA_ASSIGN_OR_RETURN(const float share, FromProto(open.sensor()));
    eye_.emplace(open.has_sensor() ? std::optional(share) : std::nullopt, open.seed());
    name_ = open.name();
    method_ = fmt::format("at most {} corrective saccades a run, a {} sensor, seed {}", options.max_corrective,
                          open.has_sensor() ? "log-polar" : "uniform", open.seed());
    *response.mutable_opened() = StreamInfoOf(context(), kLocalizeDetail);
    return absl::OkStatus();
  }

  absl::Status Step(v1::CalibrateRequest& request, v1::CalibrateResponse& response) override {
    v1::CalibrateRequest::Look& look = *request.mutable_look();
    FOVEA_ASSIGN_OR_RETURN(const HeadState head, FromProto(look.head()));
    const double seconds = look.frame().time_seconds();
    FOVEA_ASSIGN_OR_RETURN(const bool settled, map().device.HasSettled(head, moves_, seconds));
    if (settled) {
      FOVEA_ASSIGN_OR_RETURN(const std::shared_ptr<const Frame> frame, LoadView(std::move(*look.mutable_frame())));
      const absl::StatusOr<Motion> move = eye_->ProcessFrame(*frame, head.position, *calibration_);
      EndUnlessOk(move.status());
      if (move.ok()) *response.mutable_lead()->mutable_move() = MoveToProto(moves_.Add(seconds), *move);
    } else {
      context().metrics.CountFrame(FrameOutcome::kSkipped);
    }
    *response.mutable_lead()->mutable_progress() = ToProto(calibration_->progress());
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<const Frame>> LoadView(v1::Frame sent) const {
    FOVEA_ASSIGN_OR_RETURN(const auto frame, LoadFrame(std::move(sent), context(), kLocalizeDetail));
    const cv::Size size = frame->display_size();
    if (size == map().device.view) return frame;
    return InvalidArgument("the frame is displayed at {}x{}, but the device's view is {}x{}", size.width, size.height,
                           map().device.view.width, map().device.view.height);
  }

  const MotorMap& map() const override { return calibration_->map(); }
  int64_t StateBytes() const override { return kStoredModelBytes + 3 * kMebibyte; }  // With the sensor and the target.
  bool is_trained() const override { return calibration_->is_trained(); }
  VersionId origin() const override { return {name_}; }

  ModelCard Card() const override {
    const CalibrationProgress progress = calibration_->progress();
    return {.summary = fmt::format("calibrated in {} runs, of which {} lost their target\n{}\n"
                                   "the scores are of the latest 50 runs, as seen in the frames",
                                   progress.runs, progress.lost, method_),
            .scores = {{"direct_percent", progress.direct_percent}, {"mean_error_px", progress.mean_error_pixels}}};
  }

  std::string name_;
  std::string method_;
  std::optional<Calibration> calibration_;
  std::optional<CalibrationVision> eye_;
  IssuedMoves moves_;
};

}  // namespace

std::vector<Route> SaccadeServiceRoutes() {
  return {RouteTo<v1::CommandRequest, CommandSession>(), RouteTo<v1::CalibrateRequest, CalibrateSession>()};
}

}  // namespace fovea
