#include "src/ball/track/track_initiator.h"

namespace fovea {
namespace {

// Rises evenly from 0 at `none` to 1 at `full`, which may be the smaller.
double Ramp(double value, double none, double full) { return std::clamp((value - none) / (full - none), 0.0, 1.0); }

template <typename Measure>
double MeanOver(const Tracklet& tracklet, const Measure& measure) {
  double sum = 0;
  for (const BallDetection& detection : tracklet) sum += measure(detection);
  return sum / static_cast<double>(tracklet.size());
}

// The least-squares parabola through a tracklet, about the middle of its time.
struct Arc {
  double middle;
  cv::Point2d velocity;
  cv::Point2d acceleration;
  double error = 0;  // Root mean square, in pixels.

  cv::Point2d VelocityAt(double seconds) const { return velocity + acceleration * (seconds - middle); }
};

Arc FitArc(const Tracklet& tracklet) {
  const double half = (tracklet.back().seconds - tracklet.front().seconds) / 2;
  const auto powers = [&](const BallDetection& detection) {
    const double t = (detection.seconds - tracklet.front().seconds) / half - 1;
    return cv::Matx31d(1, t, t * t / 2);
  };
  cv::Matx33d normal;
  cv::Matx32d right;
  for (const BallDetection& detection : tracklet) {
    normal += powers(detection) * powers(detection).t();
    right += powers(detection) * cv::Matx12d(detection.position.x, detection.position.y);
  }
  const cv::Matx32d terms = normal.inv() * right;
  double squares = 0;
  for (const BallDetection& detection : tracklet) {
    const cv::Matx12d miss = powers(detection).t() * terms - cv::Matx12d(detection.position.x, detection.position.y);
    squares += miss.dot(miss);
  }
  return {tracklet.front().seconds + half, cv::Point2d(terms(1, 0), terms(1, 1)) / half,
          cv::Point2d(terms(2, 0), terms(2, 1)) / (half * half),
          std::sqrt(squares / std::max(1.0, static_cast<double>(tracklet.size()) - 3))};
}

// The elongation that motion blur does not explain, in radii. Blur lies along the velocity, and is at most a frame's
// travel.
double UnexplainedLength(const BallDetection& detection, const Arc& arc, double frame_seconds) {
  const Ellipse& ellipse = detection.candidate.ellipse;
  const cv::Point2d step = arc.VelocityAt(detection.seconds) * frame_seconds;
  const double excess = ellipse.length - ellipse.radius, along = step.dot(ellipse.axis);
  return (excess - std::min(excess * along * along / (step.dot(step) + 1e-9), cv::norm(step) / 2)) / ellipse.radius;
}

// From 0 to 1. High for a round, isolated object of constant size. Tiny and faint ones score less, as noise is often
// round.
double AppearanceScore(const Tracklet& tracklet, const Arc& arc, double radius, double frame_seconds) {
  const auto mean = [&](auto BallCandidate::* member) {
    return MeanOver(tracklet, [&](const BallDetection& detection) { return detection.candidate.*member; });
  };
  const double unexplained =
      MeanOver(tracklet, [&](const BallDetection& g) { return UnexplainedLength(g, arc, frame_seconds); });
  const double size_spread = std::sqrt(
      MeanOver(tracklet, [&](const BallDetection& g) { return std::pow(g.candidate.ellipse.radius / radius - 1, 2); }));
  return Ramp(mean(&BallCandidate::support), 0.35, 0.8) * Ramp(unexplained, 0.6, 0.12) * Ramp(size_spread, 0.3, 0.07) *
         Ramp(mean(&BallCandidate::isolation), -0.3, 0.8) * Ramp(mean(&BallCandidate::crowding), 0.4, 0.03) *
         Ramp(mean(&BallCandidate::nearby_motion), 0.5, 0.03) * Ramp(radius, 0, 5) *
         Ramp(mean(&BallCandidate::contrast), 4, 15) * Ramp(mean(&BallCandidate::shadow), 1.5, 0.3);
}

// From 0 to a little over 1. High for a smooth path that is fast and long, or clearly falling. Lengths are in radii, so
// the ball's distance makes no difference.
double MotionScore(const Arc& arc, double speed, double seconds, double radius) {
  const cv::Point2d acceleration = arc.acceleration / radius;
  const double travel = speed * seconds, sag = arc.acceleration.y * seconds * seconds / 8;
  const double falls = Ramp(sag / (arc.error + 0.3), 2, 6) * Ramp(acceleration.y, 15, 50) *
                       Ramp(std::abs(acceleration.x) / std::max(acceleration.y, 1.0), 0.6, 0.25);
  const double rises =
      Ramp(-sag / (arc.error + 0.3 + 0.1 * radius), 1.5, 4) * Ramp(-acceleration.y, 30, 100);  // As a reflection does.
  return std::min(1.15, std::sqrt(travel / (6 - 3 * falls))) * std::max(1.3 * falls, Ramp(speed, 6, 30)) * (1 - rises) *
         Ramp(arc.error / radius - 0.01 * travel, 0.4, 0.1) * Ramp(travel + falls, 1.5, 2);
}

}  // namespace

double TrackletScore(const Tracklet& tracklet) {
  if (tracklet.size() < 3) return 0;
  const auto count = static_cast<double>(tracklet.size());
  const double seconds = tracklet.back().seconds - tracklet.front().seconds;
  const Arc arc = FitArc(tracklet);
  const double radius =
      MeanOver(tracklet, [](const BallDetection& detection) { return detection.candidate.ellipse.radius; });
  const double speed =
      MeanOver(tracklet, [&](const BallDetection& g) { return cv::norm(arc.VelocityAt(g.seconds)); }) / radius;
  // At a high frame rate, frames are not independent evidence.
  const double frames = std::min(count, 2 + 35 * seconds);
  return frames * std::pow(AppearanceScore(tracklet, arc, radius, seconds / (count - 1)), 1.2) *
         MotionScore(arc, speed, seconds, radius);
}

}  // namespace fovea
