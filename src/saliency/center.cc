#include <opencv2/imgproc.hpp>

#include "fovea/saliency/models.h"

namespace fovea {

Map CenterPrior(cv::Size size) {
  constexpr double kSigmaOverSide = 0.2;
  const Map down = cv::getGaussianKernel(size.height, kSigmaOverSide * size.height, CV_32F);
  const Map across = cv::getGaussianKernel(size.width, kSigmaOverSide * size.width, CV_32F);
  const Map prior = down * across.t();
  return prior / prior(size.height / 2, size.width / 2);
}

}  // namespace fovea
