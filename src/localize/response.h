// Rao and Ballard's description of a point: nine derivatives of a Gaussian on each of five octaves.
#pragma once

#include <array>

#include "fovea/localize/pyramid.h"
#include "fovea/localize/scene.h"

namespace fovea {

inline constexpr int kFilters = 9;
inline constexpr float kFilterSigma = 1.25F;  // In pixels of the octave.

// The first derivative at 0 and 90 degrees, the second at 0, 60 and 120, and the third at 0, 45, 90 and 135, each of
// order n times kFilterSigma^n. Angles run from x towards y, so clockwise on a screen.
using Responses = std::array<float, kFilters>;
using ResponseVector = std::array<Responses, kOctaves>;

// Each filter's response at each pixel.
std::array<cv::Mat1f, kFilters> FilterResponses(const cv::Mat1b& pixels);

// At a pixel of the finest octave; the others are interpolated.
ResponseVector ResponseVectorAt(const Pyramid& pyramid, cv::Point2f pixel);

// The responses that the picture would give if it were turned by `radians` about the point.
Responses Steer(const Responses& responses, float radians);

// The responses that the picture would give on `octave` if it were enlarged `zoom` times, interpolated between the two
// nearest octaves. Past the first or the last octave, that one's.
Responses AtScale(const ResponseVector& vector, int octave, float zoom);

namespace localize {

// The response vectors of all pixels of a scene. Interpolation is linear, so a dot product with them can be taken at
// each octave's own size and enlarged afterwards.
class ResponseMaps {
 public:
  ResponseMaps() = default;
  explicit ResponseMaps(const Scene& scene);

  // These are all of the gray view's size.
  cv::Mat1f Dot(int octave, const Responses& responses) const;
  const cv::Mat1f& SquaredNorm(int octave) const { return squared_norms_[octave]; }
  const cv::Mat1f& acuity_octaves() const { return acuity_octaves_; }  // log2 of Scene::Acuity().

 private:
  cv::Mat1f Enlarge(const cv::Mat1f& image, int octave) const;

  std::array<std::array<cv::Mat1f, kFilters>, kOctaves> responses_;
  std::array<cv::Mat1f, kOctaves> squared_norms_;
  cv::Mat1f acuity_octaves_;
};

}  // namespace localize

}  // namespace fovea
