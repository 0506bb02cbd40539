#pragma once

#include "src/ball/detect/search.h"
#include "src/ball/look_meter.h"
#include "src/ball/track_starter.h"
#include "src/trajectory/filter/linear_kalman.h"

namespace fovea {

// One frame, as the tracks see it.
struct BallStage {
  const BackgroundModel& backdrop;
  Similarity to_frame;  // From the still scene.
  double seconds = 0;
};

// One ball, from frame to frame.
class BallTrack {
 public:
  // The chain ends in this frame.
  BallTrack(int64_t id, const GlimpseChain& chain, const BallStage& stage);

  // Looks for the ball in the next frame.
  void Follow(const BallStage& stage, std::span<const Oval> taken);

  // Whether this hidden ball could have come out as the candidate. If so, Resume() takes that for it.
  bool CouldBe(const BallGlimpse& glimpse) const;
  void Resume(const BallGlimpse& glimpse, const BallStage& stage);

  void Retime(const std::map<double, double>& times) { last_seen_ = Retimed(last_seen_, times); }

  // Hidden for too long, held, at rest, or no longer round.
  bool IsOver(double seconds) const;

  int64_t id() const { return id_; }
  const BallCandidate& first() const { return first_; }
  bool seen() const { return seen_; }
  double last_seen() const { return last_seen_; }
  const Oval& oval() const { return oval_; }  // In the latest frame: as seen, or else as expected.
  float radius() const { return radius_; }
  std::optional<BallLook> look() const { return look_.look(); }

 private:
  void Take(const BallMatch& match, const BallStage& stage);

  int64_t id_;
  BallCandidate first_;
  LinearKalman filter_;  // In the still scene, as of the last sighting.
  BallPalette palette_;
  LookMeter look_;
  Oval oval_;
  float radius_;
  float exposure_ = 0;   // In seconds, judging by the blur.
  float roundness_ = 1;  // Recent support of the rim.
  bool seen_ = true;
  double last_seen_;
  double last_free_;
  double aloft_ = 0;  // For how long it has been above the picture, from where it will come down.
  cv::Point2d last_place_;
  double speed_ = 0;  // The highest of late.
  cv::Point2d resting_place_;
  double resting_since_;
};

}  // namespace fovea
