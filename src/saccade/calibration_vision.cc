#include "src/saccade/calibration_vision.h"

#include "fovea/base/status.h"
#include "fovea/localize/locate.h"
#include "src/saccade/random.h"

namespace fovea {

CalibrationVision::CalibrationVision(std::optional<float> log_polar_share, uint64_t seed)
    : log_polar_share_(log_polar_share), random_(SeededRandom(seed, /*purpose=*/1)) {}

absl::StatusOr<Motion> CalibrationVision::ProcessFrame(const Frame& frame, Motion position, Calibration& calibration) {
  const cv::Size size = frame.DetailedGray(kLocalizeDetail).size();
  if (log_polar_share_ && (!sensor_ || sensor_->size() != size)) {
    sensor_ = std::make_shared<const LogPolarSensor>(size, *log_polar_share_);
  }
  const Scene scene(frame, sensor_);
  do {
    const bool picks = calibration.request().task == CalibrationRequest::Task::kPickTarget;
    FOVEA_RETURN_IF_ERROR(
        calibration.Observe(picks ? Pick(scene) : Find(scene, calibration.Expected(position)), position));
  } while (!calibration.request().move);
  return *calibration.request().move;
}

// The best of a few random points, not the best of all, so that the head wanders and learns at many tilts.
std::optional<cv::Point2d> CalibrationVision::Pick(const Scene& scene) {
  constexpr int kCandidates = 3;
  const cv::Vec2d size(scene.display_size().width, scene.display_size().height);
  target_.reset();
  for (int candidate = 0; candidate < kCandidates; ++candidate) {
    const cv::Point2d pixel(size / 2 + RandomWithin(size / 8, random_));
    absl::StatusOr<RememberedPoint> point = Memorize(scene, pixel);
    if (point.ok() && !point->blank() && (!target_ || point->texture() > target_->texture())) target_ = *point;
  }
  if (!target_) return std::nullopt;
  return target_->position();
}

std::optional<cv::Point2d> CalibrationVision::Find(const Scene& scene, std::optional<cv::Point2d> expected) const {
  if (expected && !cv::Rect2d({}, cv::Size2d(scene.display_size())).contains(*expected)) return std::nullopt;
  const Match match = expected ? LocateNear(*target_, scene, *expected) : Locate(*target_, scene);
  if (!match.found) return std::nullopt;
  return match.position;
}

}  // namespace fovea
