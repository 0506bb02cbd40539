// Teaches a motor map by the multisaccade algorithm of Rao and Ballard (1994). A run remembers a point, looks away at
// random, and tries to come back with one saccade and a few corrective ones.
#pragma once

#include <optional>

#include <absl/status/statusor.h>

#include "src/saccade/gain_probe.h"
#include "src/saccade/kohonen_schedule.h"
#include "src/saccade/map_learner.h"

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
  int runs = 0;  // That are over.
  int lost = 0;  // Runs that ended as the target was not found, or was found in a wild place.
  // Of the latest 50 saccades that were the first of their run, as the localiser saw them.
  double direct_percent = 0;
  double mean_error_pixels = 0;
};

// A state machine with no clock and no pictures: do as request() says, tell Observe() the result, and repeat for as
// many runs as wanted. Not thread-safe.
class Calibration {
 public:
  static absl::StatusOr<Calibration> Create(const Device& device, const CalibrationOptions& options);

  const CalibrationRequest& request() const { return request_; }

  // Where the target is likely to be, once the head is at `position`. Nothing while too little is known.
  std::optional<cv::Point2d> Expected(Motion position) const;

  // `target` is in pixels, or nothing if none was picked or found. FailedPrecondition if it is no use going on.
  absl::Status Observe(std::optional<cv::Point2d> target, Motion position);

  const MotorMap& map() const { return kohonen_ ? *kohonen_ : guide_.map(); }
  CalibrationProgress progress() const;

  // False until the motors have been surveyed and a saccade has been tried.
  bool is_trained() const { return !first_errors_.empty(); }

 private:
  Calibration(const Device& device, const CalibrationOptions& options);

  const Device& device() const { return guide_.map().device; }
  absl::Status StartRun(const std::optional<ViewTarget>& target, Motion position);
  absl::Status Surveyed(const std::optional<Movement>& movement);
  void Landed(const ViewTarget& target, Motion position);
  void Move(const ViewTarget& target, Motion wish, Motion position);
  void EndRun(bool lost);

  CalibrationOptions options_;
  KohonenSchedule schedule_;
  cv::RNG random_;
  GainProbe survey_;
  // A sparse map is always learned. For a Kohonen map it only keeps the random saccades within sight of the target, and
  // tells false matches.
  MapLearner guide_;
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
  int moved_on_at_ = 0;  // The run before which the head last went to another place.
  int failures_in_a_row_ = 0;
  std::deque<double> first_errors_;
};

}  // namespace fovea
