#pragma once

#include <optional>
#include <vector>

#include "fovea/saccade/device.h"

namespace fovea {

// The first moves of a calibration, when nothing is known of the lens or the motors. Each joint in turn moves to and
// fro, further if the picture hardly shifts and less far if the target is lost, until two of its moves agree.
class GainProbe {
 public:
  explicit GainProbe(const Device& device);

  Motion NextMove() const;

  // The result of NextMove(): nothing if the target was lost. FailedPrecondition once a joint has had too many tries.
  absl::Status Record(const std::optional<Movement>& movement);

  bool done() const { return joint_ == device_.joints.size(); }

  // Two for each joint that is done.
  const std::vector<Movement>& agreed() const { return agreed_; }

 private:
  void StartJoint(size_t joint);

  Device device_;
  size_t joint_ = 0;
  double amplitude_ = 0;  // A share of the joint's largest step.
  int tries_ = 0;
  std::vector<Movement> candidates_;
  std::vector<Movement> agreed_;
};

}  // namespace fovea
