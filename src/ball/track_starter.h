#pragma once

#include <vector>

#include "src/ball/ball_finder.h"
#include "src/ball/detect/evidence.h"

namespace fovea {

// Links candidates from frame to frame, until a chain of them has flown or rolled as only a ball does. A clear ball
// takes three frames; a doubtful one must keep to its path for longer.
class TrackStarter {
 public:
  // Takes one frame's candidates, and returns the chains that they complete.
  std::vector<GlimpseChain> Add(const std::vector<BallGlimpse>& glimpses, double frame_seconds);

  // See FoundBalls::retimed.
  void Retime(const std::map<double, double>& times);

 private:
  double EvidenceNeeded(const std::vector<BallGlimpse>& glimpses, double frame_seconds);

  std::vector<GlimpseChain> chains_;
  double rivals_ = 0;  // Candidates a frame, of late.
  double watched_seconds_ = 0;
};

}  // namespace fovea
