#include "src/saccade/map_learner.h"

#include "src/saccade/gain_change.h"

namespace fovea {
namespace {

constexpr size_t kRecentMovements = 16;

}  // namespace

LearningOutcome MapLearner::Teach(const Movement& movement) {
  recent_.push_back(movement);
  if (recent_.size() > kRecentMovements) recent_.pop_front();

  const cv::Matx22d slope = map_.Slope();
  if (!std::isnormal(cv::determinant(slope))) return LearningOutcome::kRejected;  // An untaught map expects nothing.
  const cv::Matx22d inverse = slope.inv();
  std::vector<Shift> shifts;
  for (const Movement& made : recent_) {
    shifts.push_back({inverse * made.command, inverse * (map_.Wish(made.before) - map_.Wish(made.after))});
  }

  if (const std::optional<cv::Matx22d> change = FindGainChange(shifts)) {
    // Else moves that keep being cut short would grow without end.
    if (!IsPlausibleChange(*change * total_change_)) return LearningOutcome::kRejected;
    total_change_ = *change * total_change_;
    std::visit([&](auto& units) { units.Transform(slope * change->inv() * inverse); }, map_.units);
    recent_.clear();
    return LearningOutcome::kMotorsChanged;
  }
  if (shifts.back().IsWild()) return LearningOutcome::kRejected;
  std::visit([&](auto& units) { units.Learn(movement); }, map_.units);
  return LearningOutcome::kLearned;
}

}  // namespace fovea
