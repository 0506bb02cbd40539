#pragma once

#include <memory>

#include "fovea/gaze/pipeline.h"
#include "fovea/v1/ball.pb.h"
#include "server/models/model_pins.h"
#include "server/models/trajectory_models.h"
#include "server/sessions/session.h"

namespace fovea {

absl::StatusOr<LoadedTrajectoryModel> OpenTrajectoryModel(const v1::ForecastOptions& options,
                                                          const Catalogue& catalogue, ModelPins& pins);

// What a stream needs to follow balls. The finder's pictures count towards the server's budget while this lives.
class OpenBalls {
 public:
  static absl::StatusOr<OpenBalls> Create(const v1::BallOptions& options, std::shared_ptr<const TrajectoryModel> model,
                                          const SessionContext& context);

  void AddTo(Pipeline& pipeline) const;

 private:
  BallFinderOptions finding_;
  AnticipatorOptions forecasting_;
  std::shared_ptr<const TrajectoryModel> model_;
  bool with_trails_ = false;
  ByteBudget::Lease lease_;
};

}  // namespace fovea
