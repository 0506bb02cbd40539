#pragma once

#include <functional>

#include <opencv2/core/mat.hpp>

namespace fovea {

// A picture that is shrunk by `scale`. Its pixels may be made only when they are asked for.
struct PyramidLevel {
  static PyramidLevel Of(const cv::Mat3b& picture, int scale);

  // The tile's corner lies on the level. Beyond the level it is black, as in training.
  void CopyTile(cv::Rect tile, cv::Mat3b to) const;

  cv::Size size;
  int scale = 1;
  std::function<void(cv::Rect, cv::Mat3b)> copy;  // Of a part that lies on the level, and has an even corner.
};

// By whole factors of two, which OpenCV does far faster than any other. An odd last row or column is dropped.
cv::Mat3b HalvedLevel(cv::Mat3b picture, int factor);

}  // namespace fovea
