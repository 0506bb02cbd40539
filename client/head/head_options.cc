#include "client/head/head_options.h"

#include <cmath>
#include <numbers>

#include "fovea/base/status.h"

namespace fovea {

absl::Status HeadOptions::Validate() const {
  struct Range {
    const char* name;
    double value, least, most;
  };
  for (const auto& [name, value, least, most] : std::initializer_list<Range>{
           {"view's longer side", static_cast<double>(std::max(view.width, view.height)), 64, 2048},
           {"field of view", field_of_view, 2, 50},
           {"distortion", distortion, 0, 0.5},
           {"roll", roll, -180, 180},
           {"pixel noise", pixel_noise, 0, 64},
           {"latency", latency_seconds, 0, 10},
           {"pan gain", gains[kPan], 0, 10},
           {"tilt gain", gains[kTilt], 0, 10},
           {"nonlinearity", nonlinearity, 0, 1},
           {"motor noise", motor_noise, 0, 1},
           {"backlash", backlash, 0, 10},
           {"pan limit", limits[kPan], 1, 90},
           {"tilt limit", limits[kTilt], 1, 90},
           {"largest step", max_step, 0.1, 180}}) {
    if (least <= value && value <= most) continue;
    return InvalidArgument("the head's {} is {}; it must be from {} to {}", name, value, least, most);
  }
  return Describe().Validate();
}

Device HeadOptions::Describe() const {
  Device device{.unit = unit, .view = view, .settle_seconds = 0.03};
  for (const int axis : {kPan, kTilt}) {
    const double scale = std::abs(UnitsPerDegree()[axis]);
    device.joints[axis] = {reversed[axis], -limits[axis] * scale, limits[axis] * scale, max_step * scale};
  }
  return device;
}

cv::Vec2d HeadOptions::UnitsPerDegree() const {
  const double scale = unit == MotorUnit::kDegrees ? 1 : unit == MotorUnit::kRadians ? std::numbers::pi / 180 : 10;
  return {reversed[kPan] ? -scale : scale, reversed[kTilt] ? -scale : scale};
}

}  // namespace fovea
