#include "src/localize/response_maps.h"

#include <opencv2/imgproc.hpp>

#include "src/localize/sampling.h"

namespace fovea::localize {

ResponseMaps::ResponseMaps(const Scene& scene) : acuity_octaves_(scene.view_size()) {
  for (int y = 0; y < acuity_octaves_.rows; ++y) {
    for (int x = 0; x < acuity_octaves_.cols; ++x) acuity_octaves_(y, x) = std::log2(scene.Acuity(cv::Point(x, y)));
  }
  for (int octave = 0; octave < kOctaves; ++octave) {
    responses_[octave] = FilterResponses(scene.pyramid()[octave].pixels);
    squared_norms_[octave] = cv::Mat1f::zeros(scene.view_size());
    for (const cv::Mat1f& response : responses_[octave])
      cv::accumulateSquare(Enlarge(response, octave), squared_norms_[octave]);
  }
}

cv::Mat1f ResponseMaps::Dot(int octave, const Responses& responses) const {
  cv::Mat1f sum = cv::Mat1f::zeros(responses_[octave][0].size());
  for (int filter = 0; filter < kFilters; ++filter)
    cv::scaleAdd(responses_[octave][filter], responses[filter], sum, sum);
  return Enlarge(sum, octave);
}

cv::Mat1f ResponseMaps::Enlarge(const cv::Mat1f& image, int octave) const {
  const cv::Size size = acuity_octaves_.size();
  if (octave == 0) return image(cv::Rect({}, size));
  return SampleRaster(image, 1 / static_cast<float>(1 << octave), size);
}

}  // namespace fovea::localize
