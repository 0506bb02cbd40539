#include <algorithm>

#include "src/saccade/motor_map.h"

namespace fovea {
namespace {

// How far a move should have shifted the picture according to the map, and how far it did.
struct Shift {
  Offset expected;
  Offset seen;

  // Whether they differ by more than noise and a rough map explain.
  bool IsOutlier() const { return !(cv::norm(expected - seen) <= kFoveaRadius + 0.12 * cv::norm(seen)); }
};

// The cost is truncated at three standard deviations, so that outliers do not dominate.
constexpr double kMaxCost = 9;
// Any two shifts fit some change, and one more may by chance.
constexpr double kMinImprovement = 4 * kMaxCost;
constexpr size_t kMinInliers = 8;

double TruncatedCost(const Shift& shift, const cv::Matx22d& change) {
  const double noise = 0.015 + 0.025 * cv::norm(shift.seen);
  return std::min(kMaxCost, cv::norm(change * shift.expected - shift.seen, cv::NORM_L2SQR) / (noise * noise));
}

double TotalCost(const std::vector<Shift>& shifts, const cv::Matx22d& change) {
  double total = 0;
  for (const Shift& shift : shifts) total += TruncatedCost(shift, change);
  return total;
}

// Least squares, regularised towards no change so that a joint that has not moved keeps its gain.
cv::Matx22d FitChange(const std::vector<Shift>& shifts) {
  cv::Matx22d cross = cv::Matx22d::eye() * (kFoveaRadius * kFoveaRadius);
  cv::Matx22d square = cross;
  for (const Shift& shift : shifts) {
    cross += shift.seen * shift.expected.t();
    square += shift.expected * shift.expected.t();
  }
  return cross * square.inv();
}

// A picture that has almost stopped moving means a stalled motor or a speck on the lens. Larger commands cure neither.
bool IsPlausibleChange(const cv::Matx22d& change) {
  cv::Vec2d stretches;
  cv::SVD::compute(change, stretches);
  return stretches[0] < 3 && stretches[1] > 1.0 / 3;
}

// RANSAC for a matrix that multiplies the motors' effect. Nothing unless it explains the shifts far better than no
// change.
std::optional<cv::Matx22d> FindGainChange(const std::vector<Shift>& shifts) {
  double to_beat = TotalCost(shifts, cv::Matx22d::eye()) - kMinImprovement;
  std::optional<cv::Matx22d> best;
  for (size_t first = 0; first < shifts.size() && to_beat > 0; ++first) {
    for (size_t second = 0; second < first; ++second) {
      const cv::Matx22d guess = FitChange({shifts[first], shifts[second]});
      std::vector<Shift> inliers = shifts;
      std::erase_if(inliers, [&](const Shift& shift) { return TruncatedCost(shift, guess) == kMaxCost; });
      if (inliers.size() < kMinInliers) continue;
      const cv::Matx22d change = FitChange(inliers);
      if (const double cost = TotalCost(shifts, change); cost < to_beat && IsPlausibleChange(change)) {
        to_beat = cost;
        best = change;
      }
    }
  }
  return best;
}

constexpr size_t kRecentMovements = 16;

}  // namespace

LearningOutcome MapLearner::Learn(const Movement& movement) {
  recent_.push_back(movement);
  if (recent_.size() > kRecentMovements) recent_.pop_front();

  const cv::Matx22d jacobian = map_.Jacobian();
  if (!std::isnormal(cv::determinant(jacobian))) return LearningOutcome::kRejected;  // An untrained map.
  const cv::Matx22d inverse = jacobian.inv();
  std::vector<Shift> shifts;
  for (const Movement& made : recent_) {
    shifts.push_back(
        {inverse * made.command, inverse * (map_.UnlimitedMove(made.before) - map_.UnlimitedMove(made.after))});
  }

  if (const std::optional<cv::Matx22d> change = FindGainChange(shifts)) {
    // Otherwise moves that keep being cut short would grow without end.
    if (!IsPlausibleChange(*change * total_change_)) return LearningOutcome::kRejected;
    total_change_ = *change * total_change_;
    std::visit([&](auto& units) { units.Transform(jacobian * change->inv() * inverse); }, map_.units);
    recent_.clear();
    return LearningOutcome::kMotorsChanged;
  }
  if (shifts.back().IsOutlier()) return LearningOutcome::kRejected;
  std::visit([&](auto& units) { units.Learn(movement); }, map_.units);
  return LearningOutcome::kLearned;
}

}  // namespace fovea
