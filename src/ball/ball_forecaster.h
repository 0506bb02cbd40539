#pragma once

#include <deque>
#include <map>

#include "fovea/ball/ball.h"
#include "src/ball/ball_finder.h"
#include "src/trajectory/anticipator.h"

namespace fovea {

// Forecasts the balls that a BallFinder finds. It works in stabilised coordinates, where balls obey physics however the
// camera moves.
class BallForecaster {
 public:
  // The anticipator is for Space::kPixels.
  BallForecaster(Anticipator anticipator, bool with_trails)
      : anticipator_(std::move(anticipator)), with_trails_(with_trails) {}

  // Takes the frames in order.
  std::vector<TrackedBall> Update(const FoundBalls& found, double seconds);

 private:
  void Retime(const std::map<double, double>& times);
  std::vector<TrackedBall> Observe(const FoundBalls& found, double seconds);

  Anticipator anticipator_;
  bool with_trails_;
  std::map<int64_t, std::deque<BallSample>> trails_;  // Each ball's latest samples.
  std::vector<TrackedBall> latest_;                   // For the last picture that was no repeat.
  double latest_seconds_ = 0;
};

}  // namespace fovea
