#pragma once

#include <vector>

#include "src/ball/ball_finder.h"
#include "src/ball/detect/candidates.h"

namespace fovea {

// A candidate with its time, and its position in stabilised coordinates.
struct BallDetection {
  BallCandidate candidate;
  double seconds = 0;
  cv::Point2d position;
};

using Tracklet = std::vector<BallDetection>;

// How much a tracklet looks and moves like a ball. Each frame of a clear ball in free flight adds about 1.
double TrackletScore(const Tracklet& tracklet);

// Links detections into tracklets, until one has flown or rolled as only a ball does. A clear ball takes three frames;
// an uncertain one must keep to its path for longer.
class TrackInitiator {
 public:
  // Takes one frame's detections, and returns the tracklets that they confirm.
  std::vector<Tracklet> Add(const std::vector<BallDetection>& detections, double frame_seconds);

  // See FoundBalls::retimed.
  void Retime(const std::map<double, double>& times);

 private:
  double ScoreThreshold(const std::vector<BallDetection>& detections, double frame_seconds);

  std::vector<Tracklet> tracklets_;
  double clutter_ = 0;  // A running mean of the detections per frame.
  double elapsed_seconds_ = 0;
};

}  // namespace fovea
