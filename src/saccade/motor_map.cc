#include "src/saccade/motor_map.h"

namespace fovea {

Motion MotorMap::Wish(const ViewTarget& target) const {
  return std::visit([&](const auto& map) { return map.Command(target); }, units);
}

Motion MotorMap::Command(cv::Point2d pixel, Motion position) const {
  return device.Limit(Wish(device.TargetAt(pixel, position)), position);
}

cv::Matx22d MotorMap::Slope() const {
  const Offset corner = device.Corner();
  const Motion across = (Wish({{corner[0] / 2, 0}}) - Wish({{-corner[0] / 2, 0}})) / corner[0];
  const Motion down = (Wish({{0, corner[1] / 2}}) - Wish({{0, -corner[1] / 2}})) / corner[1];
  return {across[kPan], down[kPan], across[kTilt], down[kTilt]};
}

Offset MotorMap::Landing(const ViewTarget& target, Motion move, double posture) const {
  const Motion left = Wish(target) - move;
  const cv::Matx22d inverse = Slope().inv();
  Offset landing;
  for (int step = 0; step < 3; ++step) landing += inverse * (left - Wish({landing, posture}));
  return landing;
}

}  // namespace fovea
