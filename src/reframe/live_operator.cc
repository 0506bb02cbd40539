#include "src/reframe/live_operator.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "src/reframe/path_search.h"

namespace fovea::reframe {
namespace {

constexpr float kSmoothingSeconds = 0.2F;
// A place must be this much better than the target before it counts at all.
constexpr float kDeadBand = 0.045F;
// The gain, in score times seconds, that starts a move. It grows with the square of the distance, so the window adjusts
// to its subject quickly but is slow to leave it for another.
constexpr float kGainToMove = 0.05F;
constexpr float kGainPerPlaceSquared = 0.00003F;
constexpr float kGainToCut = 0.25F;
constexpr double kSecondsBetweenCuts = 2;
// While it moves, the target goes to a neighbouring place that is this much better.
constexpr float kSlopeToFollow = 0.0015F;
constexpr float kTargetSpeedSeconds = 0.5F;  // Over which the speed of the target is measured.
constexpr float kLeadSeconds = 0.5F;
// Of a critically damped spring, in radians a second.
constexpr float kStiffness = 3.5F;

// One frame says little of where a shot's viewers will look, so the opening window is drawn to the middle: a
// place's score falls by this much for each step away from there.
constexpr float kOpeningCostPerPlace = 0.008F;
constexpr float kOpeningLeastShare = 0.6F;  // Of the best score. It rules out the gap between two people.
constexpr float kOpeningSlope = 0.001F;     // It then climbs slopes this steep, to centre a clear subject.
constexpr float kGainToJump = 0.2F;

// Hill climbing from `place`. It stops where the slope falls below `least_slope`.
int ClimbToPeak(const std::vector<float>& scores, int place, float least_slope) {
  for (const int step : {-1, 1}) {
    while (place + step >= 0 && place + step < std::ssize(scores) &&
           scores[place + step] > scores[place] + least_slope) {
      place += step;
    }
  }
  return place;
}

int OpeningPlace(const std::vector<float>& scores) {
  const double middle = static_cast<double>(scores.size() - 1) / 2;
  const auto value = [&](int place) { return scores[place] - kOpeningCostPerPlace * std::abs(place - middle); };
  auto best = static_cast<int>(std::ranges::max_element(scores) - scores.begin());
  const float least = scores[best] - (1 - kOpeningLeastShare) * std::abs(scores[best]);
  for (int place = 0; place < std::ssize(scores); ++place) {
    if (scores[place] >= least && value(place) > value(best)) best = place;
  }
  return ClimbToPeak(scores, best, kOpeningSlope);
}

}  // namespace

LiveOperator::LiveOperator(std::vector<float> scores, std::optional<double> place, std::optional<int> least_cut)
    : least_cut_(least_cut), recent_scores_(std::move(scores)), missed_gain_(recent_scores_.size(), 0) {
  place_ = place ? *place : OpeningPlace(recent_scores_);
  Rest();
}

bool LiveOperator::Follow(const std::vector<float>& scores, double seconds) {
  seconds_since_cut_ += seconds;
  const bool cuts = !scores.empty() && UpdateTarget(scores, seconds);
  if (direction_ != 0) Glide(seconds);
  return cuts;
}

bool LiveOperator::JumpIfFarBetter(std::vector<float> scores) {
  Rest();
  recent_scores_ = std::move(scores);
  std::ranges::fill(missed_gain_, 0.0F);
  const int place = OpeningPlace(recent_scores_);
  if (recent_scores_[place] <= recent_scores_[target_] + kGainToJump) return false;
  place_ = target_ = place;
  return true;
}

// A CUSUM test of each place against the target: a large gain wins soon, and a slight one late or never.
bool LiveOperator::UpdateTarget(const std::vector<float>& scores, double seconds) {
  const auto share = static_cast<float>(1 - std::exp(-seconds / kSmoothingSeconds));
  int winner = target_;
  float greatest_surplus = 0;
  for (int place = 0; place < std::ssize(scores); ++place) {
    recent_scores_[place] += share * (scores[place] - recent_scores_[place]);
    const float gain = scores[place] - scores[target_] - kDeadBand;
    missed_gain_[place] = std::max(missed_gain_[place] + gain * static_cast<float>(seconds), 0.0F);
    const auto distance = static_cast<float>(std::abs(place - target_));
    const float surplus = missed_gain_[place] -
                          (IsCutAway(place) ? kGainToCut : kGainToMove + kGainPerPlaceSquared * distance * distance);
    if (surplus > greatest_surplus) std::tie(winner, greatest_surplus) = std::pair(place, surplus);
  }
  if (winner != target_ && IsCutAway(winner)) {
    if (seconds_since_cut_ < kSecondsBetweenCuts) return false;
    place_ = ClimbToPeak(recent_scores_, winner, kOpeningSlope);
    std::ranges::fill(missed_gain_, 0.0F);
    seconds_since_cut_ = 0;
    Rest();
    return true;
  }
  if (winner != target_) {
    target_ = ClimbToPeak(recent_scores_, winner, kSlopeToFollow);
    std::ranges::fill(missed_gain_, 0.0F);
    direction_ = target_ > place_ ? 1 : -1;
    if (target_speed_ * direction_ < 0) target_speed_ = 0;
  } else if (const int further = ClimbToPeak(recent_scores_, target_, kSlopeToFollow) - target_;
             further * direction_ > 0) {
    target_ += further;
    target_speed_ += further / kTargetSpeedSeconds;
  }
  return false;
}

void LiveOperator::Glide(double seconds) {
  constexpr double kFastest = kTopSpeed / kTickSeconds;
  constexpr double kHardest = kTopAcceleration / kTickSeconds / kTickSeconds;
  constexpr double kRestingSpeed = 3;  // A spring would creep on for ever.
  constexpr double kLongestStepSeconds = 0.01;
  const double steps = std::ceil(seconds / kLongestStepSeconds),
               last_place = static_cast<double>(recent_scores_.size() - 1);
  // The fastest from which it can stop in this many places, with room to spare.
  const auto stoppable = [&](double distance) { return std::min(std::sqrt(kHardest * distance), kFastest); };
  for (int i = 0; i < steps && direction_ != 0; ++i) {
    target_speed_ *= 1 - seconds / steps / kTargetSpeedSeconds;
    // It aims ahead of a subject that moves, to make up for its own lag. If that takes it too far, it stays there.
    const double aim = std::clamp(target_ + kLeadSeconds * target_speed_, 0.0, last_place);
    const double distance = std::max((aim - place_) * direction_, 0.0);
    const double wanted = std::min(kStiffness / 2 * distance, stoppable(distance));
    const double pull = 2 * kStiffness * (wanted * direction_ - speed_);
    speed_ += std::clamp(pull, -kHardest, kHardest) * seconds / steps;
    place_ = std::clamp(place_ + speed_ * seconds / steps, 0.0, last_place);
    if (std::max({std::abs(speed_), std::abs(target_speed_), wanted}) < kRestingSpeed) Rest();
  }
}

void LiveOperator::Rest() {
  target_ = static_cast<int>(std::lround(place_));
  direction_ = 0;
  speed_ = target_speed_ = 0;
}

}  // namespace fovea::reframe
