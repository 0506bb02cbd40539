#pragma once

#include "src/ball/track/local_search.h"
#include "src/ball/track/look_estimator.h"
#include "src/ball/track/track_initiator.h"
#include "src/trajectory/filter/linear_kalman.h"

namespace fovea {

// What the tracks need of the current frame.
struct TrackingContext {
  const BackgroundModel& background;
  Similarity to_frame;  // From stabilised coordinates.
  double seconds = 0;
};

// One ball's track: a Kalman filter, a colour model and the rules for ending it.
class BallTrack {
 public:
  // The tracklet ends in this frame.
  BallTrack(int64_t id, const Tracklet& tracklet, const TrackingContext& context);

  // Looks for the ball in the next frame.
  void Follow(const TrackingContext& context, std::span<const Ellipse> taken);

  // Whether the detection could be this ball, coming out of hiding. If so, Resume() continues the track from it.
  bool CouldBe(const BallDetection& detection) const;
  void Resume(const BallDetection& detection, const TrackingContext& context);

  void Retime(const std::map<double, double>& times) { last_seen_ = Retimed(last_seen_, times); }

  // Hidden for too long, held, at rest, or no longer round.
  bool IsOver(double seconds) const;

  int64_t id() const { return id_; }
  const BallCandidate& first() const { return first_; }
  bool seen() const { return seen_; }
  double last_seen() const { return last_seen_; }
  const Ellipse& ellipse() const { return ellipse_; }  // In the latest frame: as seen, or else as expected.
  float radius() const { return radius_; }
  std::optional<BallLook> look() const { return look_.look(); }

 private:
  void Accept(const BallMatch& match, const TrackingContext& context);

  int64_t id_;
  BallCandidate first_;
  LinearKalman filter_;  // In stabilised coordinates, as of the last frame in which it was seen.
  BallColourModel colours_;
  LookEstimator look_;
  Ellipse ellipse_;
  float radius_;
  float exposure_ = 0;   // In seconds, estimated from the motion blur.
  float roundness_ = 1;  // A running mean of Rim::support.
  bool seen_ = true;
  double last_seen_;
  double last_free_;
  double aloft_ = 0;  // For how long it has been above the picture, from where it will come back down.
  cv::Point2d last_position_;
  double speed_ = 0;  // A decaying peak of the speed.
  cv::Point2d resting_position_;
  double resting_since_;
};

}  // namespace fovea
