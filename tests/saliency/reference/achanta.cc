#include <cmath>

#include "tests/saliency/reference/reference.h"
#include "tests/saliency/reference/steps.h"

namespace fovea::reference {

cv::Mat1d Achanta(const FrameWindow& window) {
  const cv::Rect frame({}, window.current->size(View::k352));
  Plane saliency = Plane::zeros(frame.size());
  for (const Plane& channel : Lab8(window.current->Bgr(View::k352))) {
    Plane integral;
    cv::integral(channel, integral, CV_64F);
    for (const double divisor : {2, 4, 8}) {
      const int r = static_cast<int>(std::lround(std::min(frame.width, frame.height) / divisor));
      for (int y = 0; y < frame.height; ++y) {
        for (int x = 0; x < frame.width; ++x) {
          const double mean = MeanOver(integral, cv::Rect(x - r, y - r, 2 * r + 1, 2 * r + 1) & frame);
          saliency(y, x) += std::pow(channel(y, x) - mean, 2);
        }
      }
    }
  }
  return Unit(saliency);
}

}  // namespace fovea::reference
