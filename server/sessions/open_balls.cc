#include "server/sessions/open_balls.h"

#include "fovea/base/status.h"
#include "server/sessions/reserve.h"
#include "src/payload/ball.h"

namespace fovea {

absl::StatusOr<LoadedTrajectoryModel> OpenTrajectoryModel(const v1::ForecastOptions& options,
                                                          const Catalogue& catalogue, ModelPins& pins) {
  FOVEA_ASSIGN_OR_RETURN(const std::string reference, pins.Reference(v1::MODEL_ROLE_TRAJECTORY, options.model()));
  FOVEA_ASSIGN_OR_RETURN(LoadedTrajectoryModel loaded, LoadTrajectoryModel(catalogue, reference));
  FOVEA_RETURN_IF_ERROR(pins.Add(v1::MODEL_ROLE_TRAJECTORY, loaded.id.ToString(), loaded.sha256));
  return loaded;
}

absl::StatusOr<OpenBalls> OpenBalls::Create(const v1::BallOptions& options,
                                            std::shared_ptr<const TrajectoryModel> model,
                                            const SessionContext& context) {
  OpenBalls balls;
  if (options.has_smallest_ball()) balls.finding_.smallest = options.smallest_ball();
  balls.forecasting_ = FromProto(options.forecast());
  balls.model_ = std::move(model);
  balls.with_trails_ = options.trails();
  FOVEA_RETURN_IF_ERROR(balls.finding_.Validate());
  FOVEA_RETURN_IF_ERROR(Anticipator::Create(balls.model_, balls.forecasting_).status());
  FOVEA_ASSIGN_OR_RETURN(balls.lease_, Reserve(context.budget, balls.finding_.StateBytes(), "finding balls this small",
                                               "ask for larger balls"));
  return balls;
}

// Create() has seen these options make an anticipator.
void OpenBalls::AddTo(Pipeline& pipeline) const {
  pipeline.AddBalls(BallFinder(finding_), BallForecaster(*Anticipator::Create(model_, forecasting_), with_trails_));
}

}  // namespace fovea
