#include "src/saccade/motor_map.h"

namespace fovea {

Motion MotorMap::UnlimitedMove(const ViewTarget& target) const {
  return std::visit([&](const auto& map) { return map.Command(target); }, units);
}

Motion MotorMap::Command(cv::Point2d pixel, Motion position) const {
  return device.Limit(UnlimitedMove(device.TargetAt(pixel, position)), position);
}

cv::Matx22d MotorMap::Jacobian() const {
  const Offset corner = device.Corner();
  const Motion across = (UnlimitedMove({{corner[0] / 2, 0}}) - UnlimitedMove({{-corner[0] / 2, 0}})) / corner[0];
  const Motion down = (UnlimitedMove({{0, corner[1] / 2}}) - UnlimitedMove({{0, -corner[1] / 2}})) / corner[1];
  return {across[kPan], down[kPan], across[kTilt], down[kTilt]};
}

Offset MotorMap::Landing(const ViewTarget& target, Motion move, double posture) const {
  const Motion left = UnlimitedMove(target) - move;
  const cv::Matx22d inverse = Jacobian().inv();
  Offset landing;
  for (int step = 0; step < 3; ++step) landing += inverse * (left - UnlimitedMove({landing, posture}));
  return landing;
}

}  // namespace fovea
