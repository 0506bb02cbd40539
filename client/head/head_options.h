#pragma once

#include "fovea/saccade/device.h"

namespace fovea {

// A simulated pan-tilt head. The defaults are those of a hobby-grade one. Angles are in degrees.
struct HeadOptions {
  cv::Size view = {256, 192};
  double field_of_view = 30;  // Across the width, were there no distortion.
  bool log_polar = false;
  double distortion = 0.08;  // Barrel: the sides of the view see this share further out than a pinhole's would.
  double roll = 5;
  double pixel_noise = 2;  // In gray levels.
  double latency_seconds = 0.15;

  cv::Vec2d gains = {1.15, 0.85};  // Actual over commanded angle, for small moves.
  double nonlinearity = 0.1;       // A move of 15 degrees has its gain divided by 1 plus this.
  double motor_noise = 0.01;       // The deviation of a move, as a share of its size.
  double backlash = 0.2;
  cv::Vec2d limits = {45, 30};  // Either way from straight ahead.
  double max_step = 30;

  // How the head's own numbers relate to degrees with right and up positive. A step is a tenth of a degree.
  MotorUnit unit = MotorUnit::kDegrees;
  std::array<bool, 2> reversed{};

  absl::Status Validate() const;

  // What the head tells the server, which leaves out its imperfections.
  Device Describe() const;

  // Signed.
  cv::Vec2d UnitsPerDegree() const;
};

}  // namespace fovea
