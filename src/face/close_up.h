#pragma once

#include <span>

#include "fovea/face/face.h"
#include "src/face/pyramid_level.h"

namespace fovea {

// A small square view of a picture, in whose middle one face stands upright and has a set width.
class CloseUp {
 public:
  static constexpr int kSide = 96;
  static constexpr float kFaceWidth = 44;

  // `down` points from the face's brow to its chin, and has any length.
  CloseUp(const cv::Rect2f& box, cv::Point2f down);

  // `levels` are the picture's pyramid, finest first. Beyond the picture it is black.
  void Draw(std::span<const PyramidLevel> levels, cv::Mat3b to) const;

  // A face of the close-up, in the picture. Its box is upright there, and bounds the turned face's ellipse.
  Face InPicture(const Face& face) const;

 private:
  cv::Matx23f to_picture_;  // Both count from their corners.
  float scale_;
};

}  // namespace fovea
