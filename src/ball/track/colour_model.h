#pragma once

#include <span>

#include "src/ball/detect/background_model.h"

namespace fovea {

// k-means clustering of colours, with k = 2.
struct TwoColours {
  std::array<cv::Vec3f, 2> means;
  float variance = 0;  // About the nearer mean.

  // There must be at least one.
  static TwoColours Of(std::span<const cv::Vec3f> colours);
  int Nearer(cv::Vec3f colour) const {
    return cv::norm(colour - means[1], cv::NORM_L2SQR) < cv::norm(colour - means[0], cv::NORM_L2SQR) ? 1 : 0;
  }
};

// A ball's two main colours, by which it is tracked: those of its pattern, or of its lit and its shaded side.
class BallColourModel {
 public:
  explicit BallColourModel(cv::Vec3f colour) : colours_{{colour, colour}} {}

  // Moves `share` of the way to the colours inside the ellipse.
  void Update(const BackgroundModel& background, const Ellipse& ellipse, float share);

  // From 0 to 1: how much of a pixel the ball covers, taking the pixel as a blend of ball and background. Where the
  // background has the ball's own colour, the answer is about a half.
  float Coverage(cv::Vec3f seen, cv::Vec3f behind) const {
    return std::max(CoverageBy(colours_.means[0], seen, behind), CoverageBy(colours_.means[1], seen, behind));
  }

  float DistanceTo(cv::Vec3f colour) const;  // From the nearest mixture of the two.

 private:
  float CoverageBy(cv::Vec3f colour, cv::Vec3f seen, cv::Vec3f behind) const {
    constexpr float kNoise = 30;  // A variance.
    const cv::Vec3f expected = colour - behind, found = seen - behind;
    const float contrast = expected.dot(expected), shared = expected.dot(found), scale = 1 / (contrast + kNoise);
    const float coverage = (shared + 0.4F * kNoise) * scale;
    if (coverage < 0.1F) return 0;
    cv::Vec3f rest = found - expected * std::min((shared + kNoise) * scale, 1.4F);
    rest[0] *= 0.6F;
    const float misfit = rest.dot(rest) / (kNoise + colours_.variance + 0.06F * contrast * std::min(coverage, 1.F));
    return std::min(coverage, 1.F) / (1 + misfit * misfit);
  }

  TwoColours colours_;
};

}  // namespace fovea
