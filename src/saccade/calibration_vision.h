#pragma once

#include <memory>
#include <optional>

#include "fovea/localize/memory.h"
#include "src/saccade/calibration.h"

namespace fovea {

// Picks and finds a calibration's targets in frames, with the localiser. Not thread-safe.
class CalibrationVision {
 public:
  // With a share, it looks through a LogPolarSensor of that uniform share.
  CalibrationVision(std::optional<float> log_polar_share, uint64_t seed);

  // Feeds a settled frame to the calibration until that requests a move. The frame needs kLocalizeDetail.
  absl::StatusOr<Motion> ProcessFrame(const Frame& frame, Motion position, Calibration& calibration);

 private:
  std::optional<cv::Point2d> Pick(const Scene& scene);
  std::optional<cv::Point2d> Find(const Scene& scene, std::optional<cv::Point2d> expected) const;

  std::optional<float> log_polar_share_;
  cv::RNG random_;
  std::shared_ptr<const LogPolarSensor> sensor_;
  std::optional<RememberedPoint> target_;
};

}  // namespace fovea
