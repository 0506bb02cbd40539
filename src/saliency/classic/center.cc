#include <opencv2/imgproc.hpp>

#include "src/saliency/models.h"

namespace fovea {

Map CenterPrior(cv::Size size) {
  // Fitted to gaze on video and stills: the width by NSS, and the floor, which changes no rank, by likelihood.
  constexpr double kSigmaOverSide = 0.16;
  constexpr double kFloor = 0.035;
  const Map down = cv::getGaussianKernel(size.height, kSigmaOverSide * size.height, CV_32F);
  const Map across = cv::getGaussianKernel(size.width, kSigmaOverSide * size.width, CV_32F);
  const Map prior = down * across.t();
  return prior * ((1 - kFloor) / prior(size.height / 2, size.width / 2)) + kFloor;
}

}  // namespace fovea
