#include "src/ball/ball_track.h"

#include "src/ball/detect/surroundings.h"

namespace fovea {
namespace {

Vec3 InPlane(cv::Point2d point) { return {point.x, point.y}; }
cv::Point2d OnPicture(const Vec3& point) { return {point.x, point.y}; }

// A ball's size sets the scale of its speed and of gravity.
LinearKalman FilterThrough(const GlimpseChain& chain) {
  const double radius = chain.back().candidate.oval.radius;
  LinearKalman filter(InPlane(chain.front().place), {.measurement = 0.5 + 0.08 * radius,
                                                     .first_speed = 300 * radius,
                                                     .first_acceleration = 200 * radius,
                                                     .velocity_drift = 15 * radius,
                                                     .acceleration_drift = 100 * radius});
  for (size_t i = 1; i < chain.size(); ++i) {
    filter.Predict(chain[i].seconds - chain[i - 1].seconds);
    filter.Update(InPlane(chain[i].place));
  }
  return filter;
}

}  // namespace

BallTrack::BallTrack(int64_t id, const GlimpseChain& chain, const BallStage& stage)
    : id_(id),
      first_(chain.back().candidate),
      filter_(FilterThrough(chain)),
      palette_(chain.back().candidate.colour),
      oval_(chain.back().candidate.oval),
      radius_(oval_.radius),
      last_seen_(stage.seconds),
      last_free_(stage.seconds),
      last_place_(chain.back().place),
      speed_(Length(filter_.velocity())),
      resting_place_(last_place_),
      resting_since_(stage.seconds) {
  exposure_ = static_cast<float>(std::min(0.04, 2 * (oval_.length - radius_) / (speed_ + radius_)));
  palette_.Learn(stage.backdrop, oval_, 1);
  look_.Add(stage.backdrop.picture(), oval_);
}

void BallTrack::Follow(const BallStage& stage, std::span<const Oval> taken) {
  constexpr double kMostReach = 25;  // In radii.
  const double seconds = stage.seconds - last_seen_, zoom = stage.to_frame.zoom();
  LinearKalman ahead = filter_;
  ahead.Predict(seconds);
  const cv::Point2d velocity = stage.to_frame.Vector(OnPicture(ahead.velocity()));
  const double speed = cv::norm(velocity);
  oval_ = {stage.to_frame(OnPicture(ahead.position())), radius_,
           std::min(4 * radius_, radius_ + static_cast<float>(speed) * exposure_ / 2),
           speed > 0 ? velocity / speed : cv::Point2d(1, 0)};
  const double reach = 3 * radius_ + 1.3 * std::max(speed, zoom * speed_) * seconds;
  const std::optional<BallMatch> match =
      SearchForBall(stage.backdrop, palette_,
                    {.expected = oval_,
                     .sigma = static_cast<float>(std::min(zoom * ahead.sigma(), 3.0 * radius_)),
                     .last = stage.to_frame(last_place_),
                     .reach = static_cast<float>(std::min(reach, kMostReach * radius_)),
                     .taken = taken});
  constexpr double kLongestLob = 1.5;
  if (oval_.centre.y < 0 && ahead.acceleration().y > 0) aloft_ = std::min(seconds, kLongestLob);
  seen_ = false;
  if (match) Take(*match, stage);
}

bool BallTrack::CouldBe(const BallGlimpse& glimpse) const {
  const BallCandidate& candidate = glimpse.candidate;
  const auto [small, large] = std::minmax(radius_, candidate.oval.radius);
  if (aloft_ > 0 && std::abs(candidate.oval.centre.x - oval_.centre.x) > 8 * radius_) return false;
  return !seen_ && large < 1.4F * small + 0.5F &&
         palette_.DistanceTo(candidate.colour) < 6 + 0.4F * candidate.contrast &&
         cv::norm(glimpse.place - last_place_) < 6 * radius_ + 1.5 * speed_ * (glimpse.seconds - last_seen_);
}

void BallTrack::Resume(const BallGlimpse& glimpse, const BallStage& stage) {
  Take({.oval = glimpse.candidate.oval,
        .strength = 1,
        .support = glimpse.candidate.support,
        .crowding = glimpse.candidate.crowding,
        .whole = true},
       stage);
}

void BallTrack::Take(const BallMatch& match, const BallStage& stage) {
  constexpr double kBounceSigmas = 3.5;
  const double seconds = stage.seconds - last_seen_;
  const cv::Point2d place = stage.to_frame.Inverse()(match.oval.centre);
  last_free_ += std::exchange(aloft_, 0);
  LinearKalman ahead = filter_;
  ahead.Predict(seconds);
  if (ahead.Sigmas(InPlane(place)) > kBounceSigmas) {
    filter_.Jolt(speed_ + cv::norm(place - last_place_) / seconds);
    ahead = filter_;
    ahead.Predict(seconds);
  }
  filter_ = ahead;
  filter_.Update(InPlane(place));
  const double speed = Length(filter_.velocity());
  speed_ = std::max(speed, speed_ * std::exp(-seconds / 0.2));

  const auto share = static_cast<float>(1 - std::exp(-std::min(seconds, 0.05) / 0.15));
  roundness_ += share / 2 * (match.support - roundness_);
  // Only a ball that is plainly on its own may teach, or the track would creep onto whoever catches it.
  const bool round = match.support > (match.whole ? 0.55F : 0.7F);
  const bool free =
      round && match.crowding < 0.2F && (speed > 25 * radius_ || Bustle(stage.backdrop, match.oval) < 0.08F);
  if (free) {
    last_free_ = stage.seconds;
    radius_ += share * (match.oval.radius - radius_);
    palette_.Learn(stage.backdrop, match.oval, share);
  }
  if (match.whole && speed > 10 * radius_) {
    const double exposure = 2 * (match.oval.length - match.oval.radius) / speed;
    exposure_ += share * (static_cast<float>(std::clamp(exposure, 0.0, 0.04)) - exposure_);
  }
  if (free && match.whole) look_.Add(stage.backdrop.picture(), match.oval);
  if (cv::norm(place - resting_place_) > radius_) resting_place_ = place, resting_since_ = stage.seconds;
  oval_ = match.oval, seen_ = true, last_seen_ = stage.seconds, last_place_ = place;
}

bool BallTrack::IsOver(double seconds) const {
  constexpr double kLongestHidden = 0.6;
  constexpr double kLongestHeld = 1;
  constexpr double kLongestRest = 1;
  constexpr float kLeastRoundness = 0.45F;
  seconds -= aloft_;
  return seconds - last_seen_ > kLongestHidden || seconds - last_free_ > kLongestHeld ||
         seconds - resting_since_ > kLongestRest || roundness_ < kLeastRoundness;
}

}  // namespace fovea
