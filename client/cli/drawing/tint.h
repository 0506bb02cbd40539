#pragma once

#include <span>
#include <vector>

#include <opencv2/core/mat.hpp>

namespace fovea {

// A coarse picture of levels, each with a colour and an opacity, to be stretched smoothly over finer ones.
// It costs nothing where it is clear.
class Tint {
 public:
  // `opacities` has one of 0 to 255 for each level.
  Tint(const cv::Mat1b& levels, const cv::Mat1b& opacities);

  // `colors` has a table by level for each of the picture's channels, which are one or three.
  void Apply(std::span<const cv::Mat> colors, cv::Mat& picture) const;

  // Likewise for the rows from `top` of a picture that is `height` high.
  void ApplyToBand(std::span<const cv::Mat> colors, int top, int height, cv::Mat& band) const;

 private:
  cv::Mat1b levels_;
  cv::Mat opacities_;
  std::vector<cv::Range> visible_;  // For each row and the one below it, the cells outside of which both are clear.
};

}  // namespace fovea
