#pragma once

#include <span>

#include "src/ball/detect/colour_planes.h"
#include "src/ball/detect/oval.h"
#include "src/motion/camera_motion.h"

namespace fovea {

// What the camera would see with nothing moving in front, and how the latest picture differs from that.
class BackgroundModel {
 public:
  explicit BackgroundModel(const cv::Mat3b& first);

  // `moved` takes the picture before to this one, which has its size.
  void Compare(const cv::Mat3b& bgr, const Similarity& moved);
  // After Compare(). Whatever stays for a while becomes backdrop, unless it is one of `balls`.
  void Learn(double seconds, std::span<const Oval> balls);

  cv::Size size() const { return picture_.size(); }
  const ColourPlanes& picture() const { return picture_; }
  const ColourPlanes& behind() const { return behind_; }
  const cv::Mat1b& change() const { return change_; }
  uint8_t threshold() const { return threshold_; }  // A change up to this is noise.

 private:
  void Follow(const Similarity& moved);
  void GaugeNoise();

  ColourPlanes picture_;
  ColourPlanes behind_;
  cv::Mat1b age_;  // For how long each pixel has differed.
  ColourPlanes spare_behind_;
  cv::Mat1b spare_age_;
  cv::Mat1b change_;
  double watched_seconds_ = 0;
  uint8_t threshold_ = 0;
  bool upset_ = false;  // Most of the picture has changed, as when a light goes on.
};

}  // namespace fovea
