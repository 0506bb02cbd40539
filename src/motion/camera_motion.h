#pragma once

#include "fovea/frame/frame.h"

namespace fovea {

// A shift, a turn and a zoom.
struct Similarity {
  cv::Point2d linear{1, 0};  // The zoom times the cosine and the sine of the turn, which is clockwise on the screen.
  cv::Point2d shift;

  cv::Point2d Vector(cv::Point2d v) const { return {linear.x * v.x - linear.y * v.y, linear.y * v.x + linear.x * v.y}; }
  cv::Point2d operator()(cv::Point2d point) const { return Vector(point) + shift; }
  double zoom() const { return std::hypot(linear.x, linear.y); }

  Similarity Inverse() const;
  Similarity Then(const Similarity& next) const { return {next.Vector(linear), next(shift)}; }

  // The same movement in the pixels of a view, if this one is in those of a picture of `display_size`.
  cv::Matx23d InView(cv::Size view_size, cv::Size display_size) const;
};

struct CameraMotion {
  Similarity background;  // Takes a point of the earlier frame to the later one, in displayed pixels.
  double confidence =
      0;  // The share of the textured patches that agree. 0 if too few do: the camera then stands still.
};

enum class MotionPrecision {
  kCoarse,  // From View::k176.
  kFine,    // Refined on View::k352.
};

// How the larger part of the picture moved, up to 8% of the longer side. The frames have one size. Thread-safe.
CameraMotion EstimateCameraMotion(const Frame& earlier, const Frame& later,
                                  MotionPrecision precision = MotionPrecision::kCoarse);

// What the turn of a pan-tilt head did to the picture, from one frame to the next.
struct PanTiltMotion {
  Similarity motion;    // Takes a point of the earlier frame to the later one. None if the frames share too little.
  bool abrupt = false;  // It is further than the analyses of motion reach by themselves, or unknown.
};

// Reaches half of the picture each way. The frames have one size. Thread-safe.
PanTiltMotion MeasurePanTiltMotion(const Frame& earlier, const Frame& later);

}  // namespace fovea
