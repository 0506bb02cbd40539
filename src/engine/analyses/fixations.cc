// "fixations": the gaze point, the likeliest fixations, the decision where to look, and a head's move.
#include "fovea/wire/convert.h"
#include "src/engine/analysis_table.h"
#include "src/gaze/gaze_analysis.h"
#include "src/wire/enums.h"
#include "src/wire/motor_map.h"

namespace fovea {
namespace {

static_assert(InStep(EyeMovement::kJump, v1::EyeMovement_MAX) && InStep(GazeReason::kHold, v1::GazeReason_MAX));

absl::Status CheckMaxFixations(int64_t count) {
  constexpr int kMaxFixations = 32;
  if (count >= 1 && count <= kMaxFixations) return absl::OkStatus();
  return InvalidArgument("max_fixations is {}; it must be from 1 to {}", count, kMaxFixations);
}

void WriteDecision(const GazeDecision& decision, v1::GazeDecision& proto) {
  proto.set_x(decision.point.x);
  proto.set_y(decision.point.y);
  const auto [reason, id] = decision.target;
  proto.set_reason(ToWire<v1::GazeReason>(reason));
  if (reason == GazeReason::kRemembered) proto.set_point(static_cast<uint32_t>(id));
  if (reason == GazeReason::kBall) proto.set_ball(id);
  if (reason == GazeReason::kFace) proto.set_face(static_cast<uint32_t>(id));
  proto.set_held_seconds(decision.held_seconds);
  proto.set_waiting(decision.waiting);
}

class FixationsKind final : public AnalysisKind {
 public:
  FixationsKind() : AnalysisKind({"fixations", v1::ANALYSIS_FIXATIONS, {"map"}}) {}

  absl::Status Validate(const AnalyzerOptions& options) const override {
    const DecisionOptions& decision = options.decision;
    if (decision.target && !RunsAnalysis(options, "points"))
      return InvalidArgument("the target is {}, but there are 0 remembered points; give some", *decision.target);
    if (decision.device && decision.motor_map.empty())
      return InvalidArgument("decision.device is set, but no motor_map; name the head's map");
    if (decision.device) FOVEA_RETURN_IF_ERROR(decision.device->Validate());
    return CheckMaxFixations(options.max_fixations);
  }

  absl::StatusOr<AnalysisMaker> Open(const AnalyzerOptions& options, const AnalysisHost& host) const override {
    const DecisionOptions& decision = options.decision;
    std::optional<SaccadeController> controller;
    if (!decision.motor_map.empty()) {
      FOVEA_ASSIGN_OR_RETURN(auto loaded, host.models.LoadMotorMap(decision.motor_map, decision.device));
      controller = std::move(loaded.model);
    }
    return [fixations = options.max_fixations, decision, controller](const PipelineUse& use) {
      std::optional<HeadDriver> driver;
      if (controller) driver.emplace(*controller, decision.fixed_camera || use.fixed_camera);
      return std::make_unique<GazeAnalysis>(fixations, decision.target, std::move(driver));
    };
  }

  absl::Status ReadOptions(const v1::PredictOptions& proto, AnalyzerOptions& options) const override {
    if (proto.max_fixations() != 0) {
      FOVEA_RETURN_IF_ERROR(CheckMaxFixations(proto.max_fixations()));
      options.max_fixations = static_cast<int>(proto.max_fixations());
    }
    if (!proto.has_decision()) return absl::OkStatus();
    options.analyses.emplace_back(facts().name);
    const v1::DecisionOptions& decision = proto.decision();
    options.decision = {.motor_map = decision.motor_map(), .fixed_camera = decision.fixed_camera()};
    if (decision.has_target()) options.decision.target = decision.target();
    if (decision.has_device()) {
      FOVEA_ASSIGN_OR_RETURN(options.decision.device, FromProto(decision.device()));
    }
    return absl::OkStatus();
  }

  void WriteAnswer(const Prediction& prediction, bool /*asked*/, v1::Prediction& answer) const override {
    if (!prediction.gaze) return;
    v1::Gaze& gaze = *answer.mutable_gaze();
    gaze.set_x(prediction.gaze->point.x);
    gaze.set_y(prediction.gaze->point.y);
    gaze.set_movement(ToWire<v1::EyeMovement>(prediction.gaze->movement));
    for (const Fixation& fixation : prediction.fixations) {
      v1::Fixation& added = *answer.add_fixations();
      added.set_x(fixation.point.x);
      added.set_y(fixation.point.y);
      added.set_strength(fixation.strength);
    }
    v1::GazeDecision& decision = *answer.mutable_decision();
    WriteDecision(*prediction.decision, decision);
    const auto& saccade = prediction.saccade;
    if (saccade && saccade->ok()) *decision.mutable_saccade() = ToProto(**saccade);
    if (saccade && !saccade->ok()) *decision.mutable_saccade_error() = ToProto(saccade->status());
  }
};

}  // namespace

const AnalysisKind* FixationsAnalysisKind() {
  static const FixationsKind kind;
  return &kind;
}

}  // namespace fovea
