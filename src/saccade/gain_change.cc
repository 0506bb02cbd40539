#include "src/saccade/gain_change.h"

#include <algorithm>

namespace fovea {
namespace {

// The misfit of three standard deviations. A shift costs no more, however wild it is.
constexpr double kWorstMisfit = 9;
// Any two shifts fit some change, and one more may by chance.
constexpr double kLeastImprovement = 4 * kWorstMisfit;
constexpr size_t kLeastWitnesses = 8;

double Misfit(const Shift& shift, const cv::Matx22d& change) {
  const double noise = 0.015 + 0.025 * cv::norm(shift.seen);
  return std::min(kWorstMisfit, cv::norm(change * shift.expected - shift.seen, cv::NORM_L2SQR) / (noise * noise));
}

double TotalMisfit(const std::vector<Shift>& shifts, const cv::Matx22d& change) {
  double total = 0;
  for (const Shift& shift : shifts) total += Misfit(shift, change);
  return total;
}

// Least squares, drawn slightly towards no change so that a joint that has not moved keeps its gain.
cv::Matx22d FitChange(const std::vector<Shift>& shifts) {
  cv::Matx22d cross = cv::Matx22d::eye() * (kFoveaRadius * kFoveaRadius);
  cv::Matx22d square = cross;
  for (const Shift& shift : shifts) {
    cross += shift.seen * shift.expected.t();
    square += shift.expected * shift.expected.t();
  }
  return cross * square.inv();
}

}  // namespace

bool IsPlausibleChange(const cv::Matx22d& change) {
  cv::Vec2d stretches;
  cv::SVD::compute(change, stretches);
  return stretches[0] < 3 && stretches[1] > 1.0 / 3;
}

bool Shift::IsWild() const { return !(cv::norm(expected - seen) <= kFoveaRadius + 0.12 * cv::norm(seen)); }

std::optional<cv::Matx22d> FindGainChange(const std::vector<Shift>& shifts) {
  double to_beat = TotalMisfit(shifts, cv::Matx22d::eye()) - kLeastImprovement;
  std::optional<cv::Matx22d> best;
  for (size_t first = 0; first < shifts.size() && to_beat > 0; ++first) {
    for (size_t second = 0; second < first; ++second) {
      const cv::Matx22d guess = FitChange({shifts[first], shifts[second]});
      std::vector<Shift> witnesses = shifts;
      std::erase_if(witnesses, [&](const Shift& shift) { return Misfit(shift, guess) == kWorstMisfit; });
      if (witnesses.size() < kLeastWitnesses) continue;
      const cv::Matx22d change = FitChange(witnesses);
      if (const double misfit = TotalMisfit(shifts, change); misfit < to_beat && IsPlausibleChange(change)) {
        to_beat = misfit;
        best = change;
      }
    }
  }
  return best;
}

}  // namespace fovea
