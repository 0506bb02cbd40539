// "balls": finds and tracks balls, and forecasts their flight.
#include "src/ball/ball_forecaster.h"
#include "src/engine/analysis_table.h"
#include "src/engine/convert.h"
#include "src/payload/trajectory.h"

namespace fovea {
namespace {

class BallAnalysis final : public Analysis {
 public:
  BallAnalysis(BallFinder finder, BallForecaster forecaster)
      : finder_(std::move(finder)), forecaster_(std::move(forecaster)) {}

  AnalysisNeeds needs() const override { return {.detail = finder_.detail()}; }

  void Measure(FrameWork& work, std::any& own) const override {
    auto& measured = own.emplace<BallFinder::Measured>(finder_.Measure(work.window));
    if (work.turn.abrupt) measured.camera = CameraMotion{work.turn.motion};
  }

  void Update(FrameWork& work, std::any& own) override {
    const auto& measured = std::any_cast<const BallFinder::Measured&>(own);
    work.prediction.balls = forecaster_.Update(finder_.Update(measured), measured.seconds);
    for (TrackedBall& ball : work.prediction.balls) ball.anticipation.track = work.TrackId(ball.anticipation.track);
  }

 private:
  BallFinder finder_;
  BallForecaster forecaster_;
};

AnticipatorOptions ForecastOptionsOf(const BallOptions& balls) {
  return {.horizon_seconds = balls.horizon_seconds, .path_points = balls.path_points};
}

class BallsKind final : public AnalysisKind {
 public:
  BallsKind() : AnalysisKind({"balls", v1::ANALYSIS_BALLS}) {}

  absl::Status Validate(const AnalyzerOptions& options) const override {
    FOVEA_RETURN_IF_ERROR(BallFinderOptions{options.balls.smallest_ball}.Validate());
    return ForecastOptionsOf(options.balls).Validate();
  }

  absl::StatusOr<AnalysisMaker> Open(const AnalyzerOptions& options, const AnalysisHost& host) const override {
    const BallFinderOptions finding{options.balls.smallest_ball};
    FOVEA_ASSIGN_OR_RETURN(const auto loaded, host.models.LoadTrajectoryModel(options.balls.model));
    FOVEA_RETURN_IF_ERROR(Anticipator::Create(loaded.model, ForecastOptionsOf(options.balls)).status());
    FOVEA_RETURN_IF_ERROR(host.reserve(finding.StateBytes(), "finding balls this small", "ask for larger balls"));
    return [finding, model = loaded.model, balls = options.balls](const PipelineUse& /*use*/) {
      return std::make_unique<BallAnalysis>(
          BallFinder(finding), BallForecaster(*Anticipator::Create(model, ForecastOptionsOf(balls)), balls.trails));
    };
  }

  absl::Status ReadOptions(const v1::PredictOptions& proto, AnalyzerOptions& options) const override {
    options.balls = FromProto(proto.balls());
    return absl::OkStatus();
  }

  void WriteAnswer(const Prediction& prediction, bool /*asked*/, v1::Prediction& answer) const override {
    for (const TrackedBall& ball : prediction.balls) *answer.add_balls() = ToProto(ball);
  }
};

}  // namespace

const AnalysisKind* BallsAnalysisKind() {
  static const BallsKind kind;
  return &kind;
}

BallOptions FromProto(const v1::BallOptions& proto) {
  const AnticipatorOptions forecast = FromProto(proto.forecast());
  BallOptions options{.model = proto.forecast().model(),
                      .horizon_seconds = forecast.horizon_seconds,
                      .path_points = forecast.path_points,
                      .trails = proto.trails()};
  if (proto.has_smallest_ball()) options.smallest_ball = proto.smallest_ball();
  return options;
}

v1::Ball ToProto(const TrackedBall& ball) {
  v1::Ball proto;
  Fill(ball.anticipation, proto);
  for (const cv::Point2f& point : ball.trail) *proto.add_trail() = ToProto(Vec3{point.x, point.y});
  return proto;
}

}  // namespace fovea
