#pragma once

#include <span>

#include "src/ball/detect/colour_planes.h"
#include "src/ball/detect/ellipse.h"
#include "src/motion/camera_motion.h"

namespace fovea {

// Background subtraction: an estimate of the scene without moving objects, and how the latest picture differs from it.
class BackgroundModel {
 public:
  explicit BackgroundModel(const cv::Mat3b& first);

  // `moved` is the camera's motion from the previous picture to this one, which has the same size.
  void Compare(const cv::Mat3b& bgr, const Similarity& moved);
  // Call after Compare(). Whatever stays put for a while becomes background, unless it is one of `balls`.
  void Update(double seconds, std::span<const Ellipse> balls);

  cv::Size size() const { return picture_.size(); }
  const ColourPlanes& picture() const { return picture_; }
  const ColourPlanes& estimate() const { return estimate_; }
  const cv::Mat1b& change() const { return change_; }
  uint8_t threshold() const { return threshold_; }  // A change up to this is noise.

 private:
  void CompensateMotion(const Similarity& moved);
  void EstimateNoise();

  ColourPlanes picture_;
  ColourPlanes estimate_;
  cv::Mat1b age_;  // For how long each pixel has differed.
  ColourPlanes spare_estimate_;
  cv::Mat1b spare_age_;
  cv::Mat1b change_;
  double elapsed_seconds_ = 0;
  uint8_t threshold_ = 0;
  bool global_change_ = false;  // Most of the picture has changed, as when a light goes on.
};

}  // namespace fovea
