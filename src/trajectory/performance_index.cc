#include "src/trajectory/performance_index.h"

#include <algorithm>
#include <numbers>

namespace fovea {
namespace {

double GazeError(const Vec3& a, const Vec3& b, GazeDistance distance) {
  if (distance == GazeDistance::kLength) return Length(a - b);
  const Vec3 first = a * Length(b);
  const Vec3 second = b * Length(a);
  return 2 * std::atan2(Length(first - second), Length(first + second)) * 180 / std::numbers::pi;
}

// Interpolates. Before its first sample and after its last, the gaze is constant.
Vec3 GazeAt(const std::vector<TimedGaze>& gaze, double seconds) {
  const auto after = std::ranges::lower_bound(gaze, seconds, {}, &TimedGaze::seconds);
  if (after == gaze.end()) return gaze.back().point;
  if (after == gaze.begin()) return after->point;
  return Lerp(after[-1].point, after->point, (seconds - after[-1].seconds) / (after->seconds - after[-1].seconds));
}

}  // namespace

std::optional<PerformanceIndex> CompareGaze(std::span<const GazeTrial> trials, GazeDistance distance) {
  constexpr int kShifts = 60;  // Each way.
  constexpr double kShiftSeconds = PerformanceIndex::kLongestLead / kShifts;
  std::vector<double> errors(2 * kShifts + 1);
  double baseline_error = 0;
  PerformanceIndex result;
  for (const GazeTrial& trial : trials) {
    std::vector<TimedGaze> shared;
    Vec3 sum;
    for (const TimedGaze& human : trial.human) {
      if (trial.model.empty() || !IsFinite(human.point)) continue;
      if (!(human.seconds >= trial.model.front().seconds && human.seconds <= trial.model.back().seconds)) continue;
      shared.push_back(human);
      sum = sum + human.point;
    }
    for (const TimedGaze& human : shared) {
      baseline_error += GazeError(human.point, sum * (1 / static_cast<double>(shared.size())), distance);
      for (int shift = -kShifts; shift <= kShifts; ++shift) {
        const Vec3 model = GazeAt(trial.model, human.seconds - shift * kShiftSeconds);
        errors[shift + kShifts] += GazeError(human.point, model, distance);
      }
    }
    result.samples += shared.size();
  }
  if (result.samples == 0) return std::nullopt;
  const auto best = std::ranges::min_element(errors);
  if (*best < errors[kShifts])
    result.lead_seconds = static_cast<double>(best - errors.begin() - kShifts) * kShiftSeconds;
  result.mean_error = errors[kShifts] / static_cast<double>(result.samples);
  result.place = errors[kShifts] == 0 ? 1 : std::max(1 - errors[kShifts] / baseline_error, 0.0);
  result.time = std::max(1 - std::abs(result.lead_seconds) / PerformanceIndex::kLongestLead, 0.0);
  result.index = std::sqrt(result.place * result.time);
  return result;
}

}  // namespace fovea
