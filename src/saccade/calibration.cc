#include "src/saccade/calibration.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/saccade/random.h"

namespace fovea {
namespace {

constexpr int kMaxCorrective = 100;
constexpr int kMaxFailuresInARow = 100;
constexpr int kRunsAtOnePlace = 5;
constexpr size_t kScoredRuns = 50;

Motion LargestStep(const Device& device) { return {device.joints[kPan].max_step, device.joints[kTilt].max_step}; }

// To a random place in the middle third of the joints' ranges.
Motion MoveToMiddle(const Device& device, Motion position, cv::RNG& random) {
  Motion goal = RandomWithin({1.0 / 3, 1.0 / 3}, random);
  for (const int axis : {kPan, kTilt}) {
    goal[axis] = std::lerp(device.joints[axis].min, device.joints[axis].max, (goal[axis] + 1) / 2);
  }
  return device.Limit(goal - position, position);
}

}  // namespace

absl::Status CalibrationOptions::Validate() const {
  const int least = method == MapMethod::kKohonen ? 1 : 0;  // It learns from corrective saccades alone.
  if (least <= max_corrective && max_corrective <= kMaxCorrective) return absl::OkStatus();
  return InvalidArgument("max_corrective is {}; for this method it must be from {} to {}", max_corrective, least,
                         kMaxCorrective);
}

absl::StatusOr<Calibration> Calibration::Create(const Device& device, const CalibrationOptions& options) {
  FOVEA_RETURN_IF_ERROR(device.Validate());
  FOVEA_RETURN_IF_ERROR(options.Validate());
  return Calibration(device, options);
}

Calibration::Calibration(const Device& device, const CalibrationOptions& options)
    : options_(options),
      schedule_(options.schedule.value_or(KohonenSchedule::TunedFor(options.max_corrective))),
      random_(SeededRandom(options.seed, /*purpose=*/0)),
      probe_(device),
      sparse_learner_({device, SparseMap::Untrained(device.Corner())}) {
  if (options.method == MapMethod::kKohonen) {
    kohonen_ = {device, KohonenMap::Untrained(device.Corner(), LargestStep(device) * schedule_.random_share, random_)};
  }
}

std::optional<cv::Point2d> Calibration::Expected(Motion position) const {
  if (!probe_.done() || request_.task != CalibrationRequest::Task::kFindTarget) return std::nullopt;
  return device().PixelOf(
      sparse_learner_.map().Landing(run_.latest, *request_.move, device().Posture(position)[kTilt]));
}

absl::Status Calibration::Observe(std::optional<cv::Point2d> target, Motion position) {
  std::optional<ViewTarget> in_view;
  if (target) in_view = device().TargetAt(*target, position);
  if (request_.task == CalibrationRequest::Task::kPickTarget) return StartRun(in_view, position);

  std::optional<Movement> movement;
  if (in_view && !device().AtLimit(position)) movement = {run_.latest, *request_.move, *in_view};
  if (!probe_.done()) return RecordProbe(movement);
  const bool accepted = movement && sparse_learner_.Learn(*movement) != LearningOutcome::kRejected;
  if (accepted) {
    Landed(*in_view, position);
  } else {
    EndRun(/*lost=*/true);
  }
  return absl::OkStatus();
}

CalibrationProgress Calibration::progress() const {
  CalibrationProgress progress{.runs = runs_, .lost = lost_};
  const auto count = static_cast<double>(first_errors_.size());
  for (const double error : first_errors_) {
    progress.direct_percent += error <= kFoveaRadius ? 100 / count : 0;
    progress.mean_error_pixels += error * device().view.width / 2 / count;
  }
  return progress;
}

absl::Status Calibration::StartRun(const std::optional<ViewTarget>& target, Motion position) {
  if (++failures_in_a_row_ > kMaxFailuresInARow) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "no target could be followed in {} tries; point the head at a static, well-lit scene with detail, and "
                 "check that it moves and reports its position",
                 kMaxFailuresInARow);
  }
  // Near the limits, saccades would be cut short. And a map learned at one tilt would be right only there.
  const bool is_stale = runs_ >= moved_on_at_ + kRunsAtOnePlace;
  if (!target || is_stale || cv::norm(device().Posture(position), cv::NORM_INF) > 0.5) {
    moved_on_at_ = runs_;
    request_ = {MoveToMiddle(device(), position, random_), CalibrationRequest::Task::kPickTarget};
    return absl::OkStatus();
  }
  run_ = {};
  if (probe_.done()) {
    const ViewTarget away{RandomWithin(device().Corner(), random_), target->posture};
    Move(*target, sparse_learner_.map().UnlimitedMove(*target) - sparse_learner_.map().UnlimitedMove(away), position);
  } else {
    Move(*target, probe_.NextMove(), position);
  }
  return absl::OkStatus();
}

absl::Status Calibration::RecordProbe(const std::optional<Movement>& movement) {
  FOVEA_RETURN_IF_ERROR(probe_.Record(movement));
  if (probe_.done()) {
    SparseMap rough = SparseMap::Untrained(device().Corner());
    for (const Movement& agreed : probe_.agreed()) rough.Learn(agreed);
    sparse_learner_ = MapLearner({device(), std::move(rough)});
  }
  EndRun(/*lost=*/!movement);
  return absl::OkStatus();
}

// Steps 4 and 5 of the paper's listing.
void Calibration::Landed(const ViewTarget& target, Motion position) {
  failures_in_a_row_ = 0;
  const double error = cv::norm(target.offset);
  if (run_.saccades == 0) {
    run_.start = target.offset;
  } else if (run_.saccades == 1) {
    run_.least_error = error;
    first_errors_.push_back(error);
    if (first_errors_.size() > kScoredRuns) first_errors_.pop_front();
  } else if (error < run_.least_error) {
    run_.least_error = error;
    if (kohonen_) std::get<KohonenMap>(kohonen_->units).MoveTowards(run_.start, run_.sum, schedule_.At(runs_));
  }
  if (run_.saccades > 0 && (InFovea(target.offset) || run_.saccades > options_.max_corrective)) {
    return EndRun(/*lost=*/false);
  }
  Move(target, map().UnlimitedMove(target), position);
  run_.sum += *request_.move;
  ++run_.saccades;
}

void Calibration::Move(const ViewTarget& target, Motion unlimited, Motion position) {
  run_.latest = target;
  request_ = {device().Limit(unlimited, position), CalibrationRequest::Task::kFindTarget};
}

void Calibration::EndRun(bool lost) {
  ++runs_;
  lost_ += lost ? 1 : 0;
  request_ = {};
}

}  // namespace fovea
