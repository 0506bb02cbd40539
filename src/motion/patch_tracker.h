#pragma once

#include <opencv2/core/mat.hpp>

namespace fovea {

// Follows whatever is at a point through the pictures of a shot, by the pixels around it whose colours set it apart
// from its surroundings. While it is hidden, it goes on as it went, and looks further around.
class PatchTracker {
 public:
  // The pictures have one size, of a few hundred pixels a side.
  PatchTracker(const cv::Mat3b& picture, cv::Point2f point, double seconds);

  void Follow(const cv::Mat3b& picture, double seconds);

  cv::Rect2f box() const;  // Around it. Its middle is within the picture.

 private:
  void Learn(const cv::Mat3b& picture, float rate);

  cv::Point2f place_, velocity_;
  double seconds_;
  double hidden_seconds_ = 0;
  cv::Mat3f looks_;
  cv::Mat3f weights_;  // The same in each channel.
  float usual_error_;
};

}  // namespace fovea
