#pragma once

#include <deque>
#include <map>

#include "src/ball/ball_finder.h"
#include "src/trajectory/anticipator.h"

namespace fovea {

// A ball in one frame. All is in that frame's displayed pixels, and motion is relative to the scene, not the camera.
struct TrackedBall {
  Anticipation anticipation;
  std::vector<cv::Point2f> trail;  // Where it was seen in the last second, the latest last.
};

// Forecasts the balls that a BallFinder finds. It works in the still scene, where balls obey physics however the camera
// moves.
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
  std::map<int64_t, std::deque<BallSample>> trails_;  // Each ball's latest sightings.
  std::vector<TrackedBall> latest_;                   // For the last picture that was no repeat.
  double latest_seconds_ = 0;
};

}  // namespace fovea
