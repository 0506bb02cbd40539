#include "fovea/localize/pyramid.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

namespace fovea {

Pyramid MakePyramid(const cv::Mat1b& gray) {
  constexpr int kSmallestSide = 1 << kOctaves;
  Pyramid pyramid;
  if (std::min(gray.cols, gray.rows) >= kSmallestSide) {
    pyramid[0].pixels = gray;
  } else {
    cv::copyMakeBorder(gray, pyramid[0].pixels, 0, std::max(kSmallestSide - gray.rows, 0), 0,
                       std::max(kSmallestSide - gray.cols, 0), cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  }
  for (int octave = 1; octave < kOctaves; ++octave) cv::pyrDown(pyramid[octave - 1].pixels, pyramid[octave].pixels);
  return pyramid;
}

}  // namespace fovea
