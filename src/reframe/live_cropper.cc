#include "src/reframe/live_cropper.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "src/reframe/bar_vote.h"
#include "src/reframe/crop_score.h"
#include "src/reframe/path_search.h"

namespace fovea {
namespace {

// It cannot foresee where a face goes, so it is warier of faces than a planned window is.
constexpr float kLiveSliceCost = 0.2F;
constexpr float kMemorySeconds = 0.2F;
// A place must be this much better than the target before it counts at all.
constexpr float kIndifference = 0.06F;
// What it must then have gained, in seconds of a perfect picture: a fixed part, and one that grows with the square of
// the way, so that the window soon makes room for its subject but is slow to leave it for another.
constexpr float kRegretToMove = 0.04F;
constexpr float kRegretPerPlaceSquared = 0.00004F;
// While it moves, the target goes to a neighbouring place that is this much better.
constexpr float kSlopeToFollow = 0.0015F;
constexpr float kDriftSeconds = 0.5F;  // Over which the speed of the target is measured.
constexpr float kLeadSeconds = 0.6F;
// Of a critically damped spring, in radians a second.
constexpr float kStiffness = 3.5F;

// One frame says little of where a shot's viewers will look, so at its start a place is worth this much less for each
// place that it lies from the middle.
constexpr float kOpeningCostPerPlace = 0.008F;
constexpr float kOpeningLeastShare = 0.7F;  // Of the best worth, which rules out the gap between two people.
constexpr float kOpeningSlope = 0.001F;     // From there it goes on to centre a clear subject.
constexpr float kGainToReopen = 0.2F;

// The top of the hill on which `place` lies, or where the hill gets flatter than `least_slope`.
int Climb(const std::vector<float>& worth, int place, float least_slope) {
  for (const int step : {-1, 1}) {
    while (place + step >= 0 && place + step < std::ssize(worth) && worth[place + step] > worth[place] + least_slope) {
      place += step;
    }
  }
  return place;
}

int OpeningPlace(const std::vector<float>& worth, double middle) {
  const auto value = [&](int place) { return worth[place] - kOpeningCostPerPlace * std::abs(place - middle); };
  auto best = static_cast<int>(std::ranges::max_element(worth) - worth.begin());
  const float least = worth[best] - (1 - kOpeningLeastShare) * std::abs(worth[best]);
  for (int place = 0; place < std::ssize(worth); ++place) {
    if (worth[place] >= least && value(place) > value(best)) best = place;
  }
  return Climb(worth, best, kOpeningSlope);
}

}  // namespace

cv::Rect LiveCropper::Follow(const CropScene& scene) {
  if (scene.follows_cut) start_.reset();
  const bool new_size = std::exchange(display_size_, scene.display_size) != scene.display_size;
  if (new_size) bars_ = {};
  // Nobody sees a jump that comes out of blank frames.
  const bool starts_shot = new_size || scene.follows_cut || only_blank_;
  const double seconds = std::clamp(scene.seconds - std::exchange(last_seconds_, scene.seconds), 0.0, 1.0);
  fade_in_.Starts(scene, starts_shot);
  // Bars show only some way into a fade, and a new size must not wait until the picture is clear.
  if (UpdateBars(scene, starts_shot || fade_in_.lasts()) || starts_shot) {
    only_blank_ = starts_shot && scene.blank();
    StartShot(scene);
  } else if (fade_in_.lasts()) {
    Reopen(scene);
  } else {
    if (!scene.blank()) Aim(reframe::WorthOfPlaces(scene, *framing_, kLiveSliceCost), seconds);
    if (heading_ != 0) Glide(seconds);
  }
  return framing_->WindowAt(place_);
}

// True if they changed.
bool LiveCropper::UpdateBars(const CropScene& scene, bool at_once) {
  constexpr double kSecondsBetweenVotes = 2;
  constexpr size_t kMaxReadings = 240;
  if (at_once) readings_.clear();
  if (scene.bars) readings_.push_back(*scene.bars);
  if (!at_once && scene.seconds - last_vote_ < kSecondsBetweenVotes && readings_.size() < kMaxReadings) return false;
  last_vote_ = scene.seconds;
  const Bars before = std::exchange(bars_, reframe::VoteOnBars(readings_, bars_, display_size_));
  readings_.clear();
  return bars_ != before;
}

void LiveCropper::StartShot(const CropScene& scene) {
  framing_.emplace(display_size_, bars_, aspect_);
  recent_worth_ = reframe::WorthOfPlaces(scene, *framing_, kLiveSliceCost);
  regret_.assign(recent_worth_.size(), 0);
  place_ = start_ ? framing_->PlaceOf(*std::exchange(start_, {})) : OpeningPlace(recent_worth_, framing_->middle());
  Rest();
}

// The subject shows only some way into a fade, and the window jumps there while the picture is still dim.
void LiveCropper::Reopen(const CropScene& scene) {
  Rest();
  recent_worth_ = reframe::WorthOfPlaces(scene, *framing_, kLiveSliceCost);
  const int place = OpeningPlace(recent_worth_, framing_->middle());
  if (recent_worth_[place] > recent_worth_[target_] + kGainToReopen) place_ = target_ = place;
  std::ranges::fill(regret_, 0.0F);
}

// Each place runs a cumulative-sum test against the target: a great gain wins soon, and a slight one late or never.
void LiveCropper::Aim(const std::vector<float>& worth, double seconds) {
  const auto share = static_cast<float>(1 - std::exp(-seconds / kMemorySeconds));
  int winner = target_;
  float greatest_surplus = 0;
  for (int place = 0; place < framing_->places(); ++place) {
    recent_worth_[place] += share * (worth[place] - recent_worth_[place]);
    const float gain = worth[place] - worth[target_] - kIndifference;
    regret_[place] = std::max(regret_[place] + gain * static_cast<float>(seconds), 0.0F);
    const auto way = static_cast<float>(std::abs(place - target_));
    const float surplus = regret_[place] - kRegretToMove - kRegretPerPlaceSquared * way * way;
    if (surplus > greatest_surplus) std::tie(winner, greatest_surplus) = std::pair(place, surplus);
  }
  if (winner != target_) {
    target_ = Climb(recent_worth_, winner, kSlopeToFollow);
    std::ranges::fill(regret_, 0.0F);
    heading_ = target_ > place_ ? 1 : -1;
    if (drift_ * heading_ < 0) drift_ = 0;
  } else if (const int further = Climb(recent_worth_, target_, kSlopeToFollow) - target_; further * heading_ > 0) {
    target_ += further;
    drift_ += further / kDriftSeconds;
  }
}

void LiveCropper::Glide(double seconds) {
  constexpr double kTopSpeed = reframe::kTopSpeed / reframe::kTickSeconds;
  constexpr double kTopAcceleration = reframe::kTopAcceleration / reframe::kTickSeconds / reframe::kTickSeconds;
  constexpr double kRestingSpeed = 3;  // A spring would creep on for ever.
  constexpr double kLongestStepSeconds = 0.01;
  const double steps = std::ceil(seconds / kLongestStepSeconds), last_place = framing_->places() - 1;
  // The fastest from which it can stop in this many places, with room to spare.
  const auto stoppable = [&](double way) { return std::min(std::sqrt(kTopAcceleration * way), kTopSpeed); };
  for (int i = 0; i < steps && heading_ != 0; ++i) {
    drift_ *= 1 - seconds / steps / kDriftSeconds;
    // It aims ahead of a subject that moves, to make up for its own lag. If that takes it too far, it stays there.
    const double aim = std::clamp(target_ + kLeadSeconds * drift_, 0.0, last_place);
    const double way = std::max((aim - place_) * heading_, 0.0);
    const double wanted = std::min(kStiffness / 2 * way, stoppable(way));
    const double pull = 2 * kStiffness * (wanted * heading_ - speed_);
    speed_ += std::clamp(pull, -kTopAcceleration, kTopAcceleration) * seconds / steps;
    place_ = std::clamp(place_ + speed_ * seconds / steps, 0.0, last_place);
    if (std::max({std::abs(speed_), std::abs(drift_), wanted}) < kRestingSpeed) Rest();
  }
}

void LiveCropper::Rest() {
  target_ = static_cast<int>(std::lround(place_));
  heading_ = 0;
  speed_ = drift_ = 0;
}

}  // namespace fovea
