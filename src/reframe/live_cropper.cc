#include "fovea/reframe/live_cropper.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/reframe/bar_vote.h"
#include "src/reframe/path_search.h"
#include "src/reframe/worth.h"

namespace fovea {
namespace {

constexpr float kMemorySeconds = 0.3F;
// A place must be this much better than the target before it counts at all.
constexpr float kIndifference = 0.06F;
// What it must then have gained, in seconds of a perfect picture: a fixed part, and one for each place of the way.
constexpr float kRegretToMove = 0.06F;
constexpr float kRegretPerPlace = 0.003F;
// While it moves, the target goes to a neighbouring place that is this much better.
constexpr float kSlopeToFollow = 0.002F;
// Of a critically damped spring, in radians a second.
constexpr float kStiffness = 3.5F;

// The best place. Of equals, the nearest to the middle.
int BestPlace(const std::vector<float>& worth, double middle) {
  const auto value = [&](int place) { return worth[place] - 1e-6 * std::abs(place - middle); };
  int best = 0;
  for (int place = 1; place < std::ssize(worth); ++place) {
    if (value(place) > value(best)) best = place;
  }
  return best;
}

}  // namespace

cv::Rect LiveCropper::Follow(const CropScene& scene) {
  if (scene.follows_cut) start_.reset();
  const bool new_size = std::exchange(display_size_, scene.display_size) != scene.display_size;
  if (new_size) bars_ = {};
  // Nobody sees a jump that comes out of blank frames.
  const bool starts_shot = new_size || scene.follows_cut || only_blank_;
  const double seconds = std::clamp(scene.seconds - std::exchange(last_seconds_, scene.seconds), 0.0, 1.0);
  if (UpdateBars(scene, starts_shot) || starts_shot) {
    only_blank_ = starts_shot && scene.blank();
    StartShot(scene);
  } else {
    if (!scene.blank()) Aim(reframe::WorthOfPlaces(scene, *framing_), seconds);
    if (moving_) Glide(seconds);
  }
  return framing_->WindowAt(place_);
}

// True if they changed.
bool LiveCropper::UpdateBars(const CropScene& scene, bool starts_shot) {
  constexpr double kSecondsBetweenVotes = 2;
  constexpr size_t kMaxReadings = 240;
  if (starts_shot) readings_.clear();
  if (scene.bars) readings_.push_back(*scene.bars);
  if (!starts_shot && scene.seconds - last_vote_ < kSecondsBetweenVotes && readings_.size() < kMaxReadings)
    return false;
  last_vote_ = scene.seconds;
  const cv::Size before = std::exchange(bars_, reframe::VoteOnBars(readings_, bars_, display_size_));
  readings_.clear();
  return bars_ != before;
}

void LiveCropper::StartShot(const CropScene& scene) {
  framing_.emplace(display_size_, bars_, aspect_);
  recent_worth_ = reframe::WorthOfPlaces(scene, *framing_);
  regret_.assign(recent_worth_.size(), 0);
  place_ = start_ ? framing_->PlaceOf(*std::exchange(start_, {})) : BestPlace(recent_worth_, framing_->middle());
  target_ = static_cast<int>(std::lround(place_));
  speed_ = 0;
  moving_ = false;
}

// Each place runs a cumulative-sum test against the target: a great gain wins soon, and a slight one late or never.
void LiveCropper::Aim(const std::vector<float>& worth, double seconds) {
  const int places = framing_->places();
  const auto share = static_cast<float>(1 - std::exp(-seconds / kMemorySeconds));
  bool leave = false;
  for (int place = 0; place < places; ++place) {
    recent_worth_[place] += share * (worth[place] - recent_worth_[place]);
    const float gain = worth[place] - worth[target_] - kIndifference;
    regret_[place] = std::max(regret_[place] + gain * static_cast<float>(seconds), 0.0F);
    leave = leave || regret_[place] > kRegretToMove + kRegretPerPlace * static_cast<float>(std::abs(place - target_));
  }
  if (leave) {
    // Among the places that have earned a fair part of their way, so that a glance elsewhere cannot take the move.
    const float most = std::ranges::max(regret_);
    for (int place = 0; place < places; ++place) {
      if (regret_[place] >= most / 2 && recent_worth_[place] > recent_worth_[target_]) target_ = place;
    }
    std::ranges::fill(regret_, 0.0F);
    moving_ = true;
  }
  if (!moving_) return;
  for (const int step : {-1, 1}) {
    while (target_ + step >= 0 && target_ + step < places &&
           recent_worth_[target_ + step] > recent_worth_[target_] + kSlopeToFollow) {
      target_ += step;
    }
  }
}

void LiveCropper::Glide(double seconds) {
  constexpr double kTopSpeed = reframe::kTopSpeed / reframe::kTickSeconds;
  constexpr double kTopAcceleration = reframe::kTopAcceleration / reframe::kTickSeconds / reframe::kTickSeconds;
  constexpr double kRestingSpeed = 3;  // A spring would creep on for ever.
  constexpr double kLongestStepSeconds = 0.01;
  const double steps = std::ceil(seconds / kLongestStepSeconds);
  for (int i = 0; i < steps && moving_; ++i) {
    const double way = target_ - place_;
    // Far from the target, it goes no faster than it can brake from, with room to spare.
    const double wanted =
        std::min({kStiffness / 2 * std::abs(way), std::sqrt(kTopAcceleration * std::abs(way)), kTopSpeed});
    const double pull = 2 * kStiffness * (std::copysign(wanted, way) - speed_);
    speed_ += std::clamp(pull, -kTopAcceleration, kTopAcceleration) * seconds / steps;
    place_ = std::clamp(place_ + speed_ * seconds / steps, 0.0, framing_->places() - 1.0);
    moving_ = std::abs(speed_) > kRestingSpeed || wanted > kRestingSpeed;
  }
  if (!moving_) speed_ = 0;
}

}  // namespace fovea
