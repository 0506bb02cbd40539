// The detection of round, moving objects anywhere in the picture.
#pragma once

#include <span>
#include <vector>

#include "src/ball/detect/background_model.h"
#include "src/ball/detect/colour_planes.h"
#include "src/ball/detect/ellipse.h"

namespace fovea {

struct Rim {
  Ellipse ellipse;
  float support = 0;  // The share of the outline that has an edge along it.
};

// Canny edges and a Hough vote for circles, in a small patch that is stretched so that `guess` is round. So a blurred
// or squashed ball is a circle too, and any size costs the same. It looks up to half a radius away, and for radii
// within a quarter. `contrast` is how much the ball is expected to differ from its surroundings.
Rim FindRim(const ColourPlanes& picture, const Ellipse& guess, float contrast);

struct BallCandidate {
  Ellipse ellipse;
  cv::Vec3f colour;
  float contrast = 0;  // Its mean difference from the background.
  float support = 0;   // As in Rim.
  float crowding = 0;  // For these three, see the functions below.
  float nearby_motion = 0;
  float isolation = 0;
  bool shadow = false;  // Its colour is the background's, somewhat darker.
  bool dimmed = false;  // A looser test: no channel is brighter, as in a deep shadow or one that a second lamp tints.

  bool MayBeShadowOf(float ball_contrast) const { return shadow || (dimmed && contrast < ball_contrast / 2); }
};

// At most a few, so that a busy picture costs little more than a still one. Those on `known` balls are left out.
std::vector<BallCandidate> FindBallCandidates(const BackgroundModel& background, float least_radius,
                                              std::span<const Ellipse> known);

// The next three tell a ball in play, which is isolated, from heads, hands and shoes, which are as round but move with
// a body. `contrast` is the ellipse's mean difference from the background, and all results are from 0 to 1.

// The share of the ellipse's close surroundings that has changed about as much as it has.
float Crowding(const BackgroundModel& background, const Ellipse& ellipse, float contrast);

// The share of a wider neighbourhood that has changed at all.
float NearbyMotion(const BackgroundModel& background, const Ellipse& ellipse);

// The ellipse's contrast with what adjoins it, on the side where that is least. A hand has an arm of its own colour.
float Isolation(const ColourPlanes& picture, const Ellipse& ellipse, float contrast);

}  // namespace fovea
