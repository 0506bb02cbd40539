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

Pyramid Surroundings(const Pyramid& pyramid, cv::Point2f pixel, int radius) {
  Pyramid parts;
  for (int octave = 0; octave < kOctaves; ++octave) {
    const auto& [pixels, origin] = pyramid[octave];
    const cv::Point centre = cv::Point(pixel / (1 << octave)) - origin;
    const cv::Point corner(std::clamp(centre.x, 0, pixels.cols - 1) - radius,
                           std::clamp(centre.y, 0, pixels.rows - 1) - radius);
    const cv::Rect part = cv::Rect(corner, cv::Size(2 * radius + 1, 2 * radius + 1)) & cv::Rect({}, pixels.size());
    parts[octave] = {pixels(part), origin + part.tl()};
  }
  return parts;
}

}  // namespace fovea
