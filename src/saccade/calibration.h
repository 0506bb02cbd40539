// Trains a motor map by the multisaccade algorithm of Rao and Ballard (1994). A run memorises a point, looks away at
// random, and tries to come back with one saccade and a few corrective ones.
#pragma once

#include <optional>

#include <absl/status/statusor.h>

#include "src/saccade/gain_probe.h"
#include "src/saccade/kohonen_map.h"
#include "src/saccade/motor_map.h"

namespace fovea {

enum class MapMethod { kSparse, kKohonen };

struct CalibrationOptions {
  MapMethod method = MapMethod::kSparse;
  int max_corrective = 5;
  uint64_t seed = 0;
  std::optional<KohonenSchedule> schedule;  // By default the tuned one.

  absl::Status Validate() const;
};

// What a calibration needs next.
struct CalibrationRequest {
  enum class Task {
    kPickTarget,  // Remember a distinctive point near the centre.
    kFindTarget,
  };
  std::optional<Motion> move;  // Within the limits. Make it first, and look once the head has settled.
  Task task = Task::kPickTarget;
};

struct CalibrationProgress {
  int runs = 0;  // Finished ones.
  int lost = 0;  // Runs that ended because the target was not found, or was an outlier.
  // Over the first saccades of the latest 50 runs, as the localiser measured them.
  double direct_percent = 0;
  double mean_error_pixels = 0;
};

// A state machine with no clock and no pictures: do as request() says, tell Observe() the result, and repeat for as
// many runs as wanted. Not thread-safe.
class Calibration {
 public:
  static absl::StatusOr<Calibration> Create(const Device& device, const CalibrationOptions& options);

  const CalibrationRequest& request() const { return request_; }

  // The target's predicted pixel once the head is at `position`. Nothing until the gains have been probed.
  std::optional<cv::Point2d> Expected(Motion position) const;

  // `target` is in pixels, or nothing if none was picked or found. FailedPrecondition after too many failures.
  absl::Status Observe(std::optional<cv::Point2d> target, Motion position);

  const MotorMap& map() const { return kohonen_ ? *kohonen_ : sparse_learner_.map(); }
  CalibrationProgress progress() const;

  // False until the motors' gains have been probed and a saccade has been tried.
  bool is_trained() const { return !first_errors_.empty(); }

 private:
  Calibration(const Device& device, const CalibrationOptions& options);

  const Device& device() const { return sparse_learner_.map().device; }
  absl::Status StartRun(const std::optional<ViewTarget>& target, Motion position);
  absl::Status RecordProbe(const std::optional<Movement>& movement);
  void Landed(const ViewTarget& target, Motion position);
  void Move(const ViewTarget& target, Motion unlimited, Motion position);
  void EndRun(bool lost);

  CalibrationOptions options_;
  KohonenSchedule schedule_;
  cv::RNG random_;
  GainProbe probe_;
  // A sparse map is always learned. With a Kohonen map it only keeps the target in view during the random saccades, and
  // rejects false matches.
  MapLearner sparse_learner_;
  std::optional<MotorMap> kohonen_;
  CalibrationRequest request_;

  struct Run {
    ViewTarget latest;
    int saccades = 0;  // Towards the target.
    Offset start;      // The paper's l, s and e_min.
    Motion sum;
    double least_error = 0;
  } run_;
  int runs_ = 0;
  int lost_ = 0;
  int moved_on_at_ = 0;  // The run before which the head last moved to a new position.
  int failures_in_a_row_ = 0;
  std::deque<double> first_errors_;
};

}  // namespace fovea
