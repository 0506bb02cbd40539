#pragma once

#include "fovea/localize/scene.h"
#include "src/localize/response.h"

namespace fovea::localize {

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

}  // namespace fovea::localize
