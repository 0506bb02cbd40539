#include "src/gaze/decider.h"

#include <algorithm>
#include <utility>

namespace fovea {
namespace {

constexpr float kPriorityToKeep = 0.5F;
constexpr float kRivalPriorityRatio = 1.3F;  // By how much a target must outdo another of its kind.
constexpr double kGraceSeconds = 0.4;
constexpr double kConvincingSeconds = 0.25;
constexpr double kMinDwellSeconds = 0.6;

const GazeCandidate* BestCandidate(std::span<const GazeCandidate> candidates) {
  const auto rank = [](const GazeCandidate& one) { return std::pair(one.target.reason, -one.priority); };
  const GazeCandidate* best = nullptr;
  for (const GazeCandidate& candidate : candidates) {
    if (candidate.priority >= 1 && (best == nullptr || rank(candidate) < rank(*best))) best = &candidate;
  }
  return best;
}

}  // namespace

cv::Point2d GazeCourse::ShiftAfter(double delay) const {
  delay = std::min(delay, seconds);
  return (velocity + acceleration * delay / 2) * delay;
}

void GazeDecider::StartShot(cv::Size display_size) {
  if (std::exchange(display_size_, display_size) != display_size) {
    point_ = cv::Point2f(cv::Point(display_size) - cv::Point(1, 1)) / 2;
  }
  target_ = {};
}

GazeDecision GazeDecider::Decide(std::span<const GazeCandidate> candidates, double seconds) {
  const auto found = std::ranges::find(candidates, target_, &GazeCandidate::target);
  const GazeCandidate* own = found != candidates.end() ? &*found : Successor(candidates);
  if (own != nullptr && own->priority >= kPriorityToKeep) qualified_at_ = seconds;
  const GazeCandidate* const best = BestCandidate(candidates);
  if (best != nullptr && YieldsTo(*best, own, seconds)) {
    own = best;
    qualified_at_ = seconds;
    outdone_since_.reset();
  }
  // The target outlasts a blank frame, which may be no more than a flash.
  const bool blank = best == nullptr && (own == nullptr || own->priority < kPriorityToKeep);
  if (own != nullptr && !blank) {
    if (std::exchange(target_, own->target) != own->target) chosen_at_ = seconds;
    point_ = own->point;
  }
  const cv::Point2f within(std::clamp(point_.x, 0.F, static_cast<float>(display_size_.width - 1)),
                           std::clamp(point_.y, 0.F, static_cast<float>(display_size_.height - 1)));
  if (blank) return {.point = within};
  return {target_, within, seconds - chosen_at_, /*waiting=*/own == nullptr,
          own != nullptr ? own->course : GazeCourse()};
}

// A tracker that loses a face or a ball may find it again under another number.
const GazeCandidate* GazeDecider::Successor(std::span<const GazeCandidate> candidates) const {
  const double near = 0.05 * std::max(display_size_.width, display_size_.height);
  const auto found = std::ranges::find_if(candidates, [&](const GazeCandidate& candidate) {
    return candidate.target.reason == target_.reason && candidate.priority >= kPriorityToKeep &&
           cv::norm(candidate.point - point_) < near;
  });
  return found != candidates.end() ? &*found : nullptr;
}

bool GazeDecider::YieldsTo(const GazeCandidate& best, const GazeCandidate* own, double seconds) {
  if (target_.reason == GazeReason::kHold || seconds - qualified_at_ > kGraceSeconds) return true;
  const GazeReason reason = best.target.reason;
  if (reason < target_.reason && reason <= GazeReason::kBall) return true;  // These cannot wait.
  const bool outdone = reason < target_.reason || (reason == target_.reason && own != nullptr &&
                                                   best.priority > kRivalPriorityRatio * own->priority);
  outdone_since_ = outdone ? std::optional(outdone_since_.value_or(seconds)) : std::nullopt;
  return outdone && seconds - *outdone_since_ >= kConvincingSeconds && seconds - chosen_at_ >= kMinDwellSeconds;
}

}  // namespace fovea
