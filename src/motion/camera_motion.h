#pragma once

#include "fovea/frame/frame.h"

namespace fovea {

// A similarity transform: translation, rotation and zoom.
struct Similarity {
  cv::Point2d linear{1, 0};  // The zoom times the cosine and the sine of the angle, clockwise on the screen.
  cv::Point2d shift;

  cv::Point2d Vector(cv::Point2d v) const { return {linear.x * v.x - linear.y * v.y, linear.y * v.x + linear.x * v.y}; }
  cv::Point2d operator()(cv::Point2d point) const { return Vector(point) + shift; }
  double zoom() const { return std::hypot(linear.x, linear.y); }

  Similarity Inverse() const;
  Similarity Then(const Similarity& next) const { return {next.Vector(linear), next(shift)}; }

  // The same transform in the pixels of a view, if this one is in those of a picture of `display_size`.
  cv::Matx23d InView(cv::Size view_size, cv::Size display_size) const;
};

struct CameraMotion {
  Similarity background;  // Takes a point of the earlier frame to the later one, in displayed pixels.
  double confidence =
      0;  // The share of the textured patches that are inliers. If too few are, it is 0 and the motion is none.
};

enum class MotionPrecision {
  kCoarse,  // From View::k176.
  kFine,    // Refined on View::k352.
};

// The dominant motion of the picture, up to 8% of its longer side. The frames have one size. Thread-safe.
CameraMotion EstimateCameraMotion(const Frame& earlier, const Frame& later,
                                  MotionPrecision precision = MotionPrecision::kCoarse);

// How a pan-tilt head's move shifted the picture from one frame to the next.
struct PanTiltMotion {
  Similarity motion;    // From the earlier frame to the later one. The identity if the frames overlap too little.
  bool abrupt = false;  // It is unknown, or too large for the other motion estimators to follow by themselves.
};

// Finds shifts of up to half of the picture each way. The frames have one size. Thread-safe.
PanTiltMotion MeasurePanTiltMotion(const Frame& earlier, const Frame& later);

}  // namespace fovea
