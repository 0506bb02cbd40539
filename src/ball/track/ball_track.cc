#include "src/ball/track/ball_track.h"

#include "src/ball/detect/candidates.h"

namespace fovea {
namespace {

Vec3 InPlane(cv::Point2d point) { return {point.x, point.y}; }
cv::Point2d OnPicture(const Vec3& point) { return {point.x, point.y}; }

// A ball's size sets the scale of its speed and of gravity.
LinearKalman FilterThrough(const Tracklet& tracklet) {
  const double radius = tracklet.back().candidate.ellipse.radius;
  LinearKalman filter(InPlane(tracklet.front().position), {.measurement = 0.5 + 0.08 * radius,
                                                           .initial_velocity = 300 * radius,
                                                           .initial_acceleration = 200 * radius,
                                                           .velocity_process = 15 * radius,
                                                           .acceleration_process = 100 * radius});
  for (size_t i = 1; i < tracklet.size(); ++i) {
    filter.Predict(tracklet[i].seconds - tracklet[i - 1].seconds);
    filter.Update(InPlane(tracklet[i].position));
  }
  return filter;
}

}  // namespace

BallTrack::BallTrack(int64_t id, const Tracklet& tracklet, const TrackingContext& context)
    : id_(id),
      first_(tracklet.back().candidate),
      filter_(FilterThrough(tracklet)),
      colours_(tracklet.back().candidate.colour),
      ellipse_(tracklet.back().candidate.ellipse),
      radius_(ellipse_.radius),
      last_seen_(context.seconds),
      last_free_(context.seconds),
      last_position_(tracklet.back().position),
      speed_(Length(filter_.velocity())),
      resting_position_(last_position_),
      resting_since_(context.seconds) {
  exposure_ = static_cast<float>(std::min(0.04, 2 * (ellipse_.length - radius_) / (speed_ + radius_)));
  colours_.Update(context.background, ellipse_, 1);
  look_.Add(context.background.picture(), ellipse_);
}

void BallTrack::Follow(const TrackingContext& context, std::span<const Ellipse> taken) {
  constexpr double kMaxReach = 25;  // In radii.
  const double seconds = context.seconds - last_seen_, zoom = context.to_frame.zoom();
  LinearKalman ahead = filter_;
  ahead.Predict(seconds);
  const cv::Point2d velocity = context.to_frame.Vector(OnPicture(ahead.velocity()));
  const double speed = cv::norm(velocity);
  ellipse_ = {context.to_frame(OnPicture(ahead.position())), radius_,
              std::min(4 * radius_, radius_ + static_cast<float>(speed) * exposure_ / 2),
              speed > 0 ? velocity / speed : cv::Point2d(1, 0)};
  const double reach = 3 * radius_ + 1.3 * std::max(speed, zoom * speed_) * seconds;
  const std::optional<BallMatch> match =
      SearchForBall(context.background, colours_,
                    {.expected = ellipse_,
                     .sigma = static_cast<float>(std::min(zoom * ahead.sigma(), 3.0 * radius_)),
                     .last = context.to_frame(last_position_),
                     .reach = static_cast<float>(std::min(reach, kMaxReach * radius_)),
                     .taken = taken});
  constexpr double kMaxAloftSeconds = 1.5;
  if (ellipse_.centre.y < 0 && ahead.acceleration().y > 0) aloft_ = std::min(seconds, kMaxAloftSeconds);
  seen_ = false;
  if (match) Accept(*match, context);
}

bool BallTrack::CouldBe(const BallDetection& detection) const {
  const BallCandidate& candidate = detection.candidate;
  const auto [small, large] = std::minmax(radius_, candidate.ellipse.radius);
  if (aloft_ > 0 && std::abs(candidate.ellipse.centre.x - ellipse_.centre.x) > 8 * radius_) return false;
  return !seen_ && large < 1.4F * small + 0.5F &&
         colours_.DistanceTo(candidate.colour) < 6 + 0.4F * candidate.contrast &&
         cv::norm(detection.position - last_position_) < 6 * radius_ + 1.5 * speed_ * (detection.seconds - last_seen_);
}

void BallTrack::Resume(const BallDetection& detection, const TrackingContext& context) {
  Accept({.ellipse = detection.candidate.ellipse,
          .strength = 1,
          .support = detection.candidate.support,
          .crowding = detection.candidate.crowding,
          .whole = true},
         context);
}

void BallTrack::Accept(const BallMatch& match, const TrackingContext& context) {
  constexpr double kBounceSigmas = 3.5;
  const double seconds = context.seconds - last_seen_;
  const cv::Point2d position = context.to_frame.Inverse()(match.ellipse.centre);
  last_free_ += std::exchange(aloft_, 0);
  LinearKalman ahead = filter_;
  ahead.Predict(seconds);
  if (ahead.MahalanobisDistance(InPlane(position)) > kBounceSigmas) {
    filter_.AddVelocityNoise(speed_ + cv::norm(position - last_position_) / seconds);
    ahead = filter_;
    ahead.Predict(seconds);
  }
  filter_ = ahead;
  filter_.Update(InPlane(position));
  const double speed = Length(filter_.velocity());
  speed_ = std::max(speed, speed_ * std::exp(-seconds / 0.2));

  const auto share = static_cast<float>(1 - std::exp(-std::min(seconds, 0.05) / 0.15));
  roundness_ += share / 2 * (match.support - roundness_);
  // The ball's size and colours are updated only while it is clear of other things, or the track would drift onto
  // whoever catches it.
  const bool round = match.support > (match.whole ? 0.55F : 0.7F);
  const bool free = round && match.crowding < 0.2F &&
                    (speed > 25 * radius_ || NearbyMotion(context.background, match.ellipse) < 0.08F);
  if (free) {
    last_free_ = context.seconds;
    radius_ += share * (match.ellipse.radius - radius_);
    colours_.Update(context.background, match.ellipse, share);
  }
  if (match.whole && speed > 10 * radius_) {
    const double exposure = 2 * (match.ellipse.length - match.ellipse.radius) / speed;
    exposure_ += share * (static_cast<float>(std::clamp(exposure, 0.0, 0.04)) - exposure_);
  }
  if (free && match.whole) look_.Add(context.background.picture(), match.ellipse);
  if (cv::norm(position - resting_position_) > radius_) resting_position_ = position, resting_since_ = context.seconds;
  ellipse_ = match.ellipse, seen_ = true, last_seen_ = context.seconds, last_position_ = position;
}

bool BallTrack::IsOver(double seconds) const {
  constexpr double kMaxHiddenSeconds = 0.6;
  constexpr double kMaxHeldSeconds = 1;
  constexpr double kMaxRestSeconds = 1;
  constexpr float kMinRoundness = 0.45F;
  seconds -= aloft_;
  return seconds - last_seen_ > kMaxHiddenSeconds || seconds - last_free_ > kMaxHeldSeconds ||
         seconds - resting_since_ > kMaxRestSeconds || roundness_ < kMinRoundness;
}

}  // namespace fovea
