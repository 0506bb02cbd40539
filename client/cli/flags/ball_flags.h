#pragma once

#include "client/cli/command.h"
#include "fovea/v1/ball.pb.h"
#include "src/ball/ball_finder.h"

namespace fovea {

inline void AddSmallestBallFlag(CLI::App& app, const std::function<void(const double&)>& set) {
  app.add_option_function<double>(
         "--smallest-ball", set,
         "The diameter of the smallest ball to find, as a share of the picture's longer side (default: 0.007)")
      ->check(RealRange(BallFinderOptions::kMinDiameter, BallFinderOptions::kMaxDiameter));
}

// For `fovea predict`.
inline void AddBallFlags(CLI::App& app, v1::BallOptions& options) {
  constexpr int kPathPoints = 8;
  v1::ForecastOptions& forecast = *options.mutable_forecast();
  forecast.set_path_points(kPathPoints);
  app.add_option("--trajectory-model", *forecast.mutable_model(), "The model that forecasts balls (default: physics)")
      ->type_name("NAME");
  app.add_option_function<double>(
         "--horizon", [&forecast](double seconds) { forecast.set_horizon_seconds(seconds); },
         "How many seconds ahead to forecast balls (default: 0.2)")
      ->check(RealRange(0, 5));
  AddSmallestBallFlag(app, [&options](double share) { options.set_smallest_ball(share); });
}

}  // namespace fovea
