// Round things that move, anywhere in the picture.
#pragma once

#include <span>
#include <vector>

#include "src/ball/detect/background_model.h"

namespace fovea {

struct BallCandidate {
  Oval oval;
  cv::Vec3f colour;
  float contrast = 0;  // Its mean change from the backdrop.
  float support = 0;   // As in Rim.
  float crowding = 0;  // For these three, see surroundings.h.
  float bustle = 0;
  float apart = 0;
  bool shadow = false;  // It is just the backdrop, somewhat darker.
  bool dimmed = false;  // Or at least it has no more of any colour, as a deep shadow or one that a second lamp tints.

  bool MayBeShadowOf(float ball_contrast) const { return shadow || (dimmed && contrast < ball_contrast / 2); }
};

// At most a few, so a busy picture costs little more than a still one. Those on `known` balls are left out.
std::vector<BallCandidate> FindBallCandidates(const BackgroundModel& backdrop, float least_radius,
                                              std::span<const Oval> known);

}  // namespace fovea
