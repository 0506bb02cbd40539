// Text in OpenCV's stroke fonts, which training never saw.
#pragma once

#include <string>

#include <opencv2/imgproc.hpp>

namespace fovea {

// Gives the box around the ink that lies on the picture. An outline is black.
inline cv::Rect2f Letter(cv::Mat picture, const std::string& words, cv::Point origin, double scale, int level = 255,
                         bool outline = false) {
  const int thickness = std::max(1, cvRound(2 * scale));
  const auto write = [&](cv::Mat on, int gray, int width) {
    cv::putText(on, words, origin, cv::FONT_HERSHEY_SIMPLEX, scale, cv::Scalar::all(gray), width, cv::LINE_AA);
  };
  if (outline) write(picture, 0, thickness + 3);
  write(picture, level, thickness);
  const cv::Mat1b ink = cv::Mat1b::zeros(picture.size());
  write(ink, 255, thickness);
  return cv::boundingRect(ink > 127);
}

inline float OverlapOf(const cv::Rect2f& a, const cv::Rect2f& b) {
  return (a & b).area() / (a.area() + b.area() - (a & b).area());
}

}  // namespace fovea
