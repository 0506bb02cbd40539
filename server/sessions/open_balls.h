#pragma once

#include <string>

#include "fovea/ball/ball_forecaster.h"
#include "fovea/v1/ball.pb.h"
#include "server/sessions/session.h"

namespace fovea {

// What a stream needs to follow balls, for Pipeline::AddBalls().
struct OpenBalls {
  std::string model;  // name@version.
  BallFinder finder;
  BallForecaster forecaster;
  ByteBudget::Lease lease;  // Counts the finder's pictures towards the server's budget.

  // Pins the trajectory model's version.
  static absl::StatusOr<OpenBalls> Create(const v1::BallOptions& options, const SessionContext& context);
};

}  // namespace fovea
