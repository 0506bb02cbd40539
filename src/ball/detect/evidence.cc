#include "src/ball/detect/evidence.h"

namespace fovea {
namespace {

// Rises evenly from 0 at `none` to 1 at `full`, which may be the smaller.
double Ramp(double value, double none, double full) { return std::clamp((value - none) / (full - none), 0.0, 1.0); }

template <typename Measure>
double MeanOver(const GlimpseChain& chain, const Measure& measure) {
  double sum = 0;
  for (const BallGlimpse& glimpse : chain) sum += measure(glimpse);
  return sum / static_cast<double>(chain.size());
}

// The parabola nearest to a chain, about the middle of its time.
struct Arc {
  double middle;
  cv::Point2d velocity;
  cv::Point2d acceleration;
  double error = 0;  // Root mean square, in pixels.

  cv::Point2d VelocityAt(double seconds) const { return velocity + acceleration * (seconds - middle); }
};

Arc FitArc(const GlimpseChain& chain) {
  const double half = (chain.back().seconds - chain.front().seconds) / 2;
  const auto powers = [&](const BallGlimpse& glimpse) {
    const double t = (glimpse.seconds - chain.front().seconds) / half - 1;
    return cv::Matx31d(1, t, t * t / 2);
  };
  cv::Matx33d normal;
  cv::Matx32d right;
  for (const BallGlimpse& glimpse : chain) {
    normal += powers(glimpse) * powers(glimpse).t();
    right += powers(glimpse) * cv::Matx12d(glimpse.place.x, glimpse.place.y);
  }
  const cv::Matx32d terms = normal.inv() * right;
  double squares = 0;
  for (const BallGlimpse& glimpse : chain) {
    const cv::Matx12d miss = powers(glimpse).t() * terms - cv::Matx12d(glimpse.place.x, glimpse.place.y);
    squares += miss.dot(miss);
  }
  return {chain.front().seconds + half, cv::Point2d(terms(1, 0), terms(1, 1)) / half,
          cv::Point2d(terms(2, 0), terms(2, 1)) / (half * half),
          std::sqrt(squares / std::max(1.0, static_cast<double>(chain.size()) - 3))};
}

// A ball is longer than it is wide only along its way, and by no more than it goes in a frame. In radii.
double UnexplainedLength(const BallGlimpse& glimpse, const Arc& arc, double frame_seconds) {
  const Oval& oval = glimpse.candidate.oval;
  const cv::Point2d step = arc.VelocityAt(glimpse.seconds) * frame_seconds;
  const double excess = oval.length - oval.radius, along = step.dot(oval.axis);
  return (excess - std::min(excess * along * along / (step.dot(step) + 1e-9), cv::norm(step) / 2)) / oval.radius;
}

// From 0 to 1. Round, of one size, and on its own. Any speck is round, and any flicker faint.
double Looks(const GlimpseChain& chain, const Arc& arc, double radius, double frame_seconds) {
  const auto mean = [&](auto BallCandidate::* member) {
    return MeanOver(chain, [&](const BallGlimpse& glimpse) { return glimpse.candidate.*member; });
  };
  const double unexplained =
      MeanOver(chain, [&](const BallGlimpse& g) { return UnexplainedLength(g, arc, frame_seconds); });
  const double size_spread = std::sqrt(
      MeanOver(chain, [&](const BallGlimpse& g) { return std::pow(g.candidate.oval.radius / radius - 1, 2); }));
  return Ramp(mean(&BallCandidate::support), 0.35, 0.8) * Ramp(unexplained, 0.6, 0.12) * Ramp(size_spread, 0.3, 0.07) *
         Ramp(mean(&BallCandidate::apart), -0.3, 0.8) * Ramp(mean(&BallCandidate::crowding), 0.4, 0.03) *
         Ramp(mean(&BallCandidate::bustle), 0.5, 0.03) * Ramp(radius, 0, 5) *
         Ramp(mean(&BallCandidate::contrast), 4, 15) * Ramp(mean(&BallCandidate::shadow), 1.5, 0.3);
}

// From 0 to a little over 1. Fast and far, or plainly falling; and smooth. Lengths are in radii, so distance makes no
// difference.
double Moves(const Arc& arc, double speed, double seconds, double radius) {
  const cv::Point2d pull = arc.acceleration / radius;
  const double travel = speed * seconds, sag = arc.acceleration.y * seconds * seconds / 8;
  const double falls = Ramp(sag / (arc.error + 0.3), 2, 6) * Ramp(pull.y, 15, 50) *
                       Ramp(std::abs(pull.x) / std::max(pull.y, 1.0), 0.6, 0.25);
  const double rises =
      Ramp(-sag / (arc.error + 0.3 + 0.1 * radius), 1.5, 4) * Ramp(-pull.y, 30, 100);  // As a reflection does.
  return std::min(1.15, std::sqrt(travel / (6 - 3 * falls))) * std::max(1.3 * falls, Ramp(speed, 6, 30)) * (1 - rises) *
         Ramp(arc.error / radius - 0.01 * travel, 0.4, 0.1) * Ramp(travel + falls, 1.5, 2);
}

}  // namespace

double BallEvidence(const GlimpseChain& chain) {
  if (chain.size() < 3) return 0;
  const auto count = static_cast<double>(chain.size());
  const double seconds = chain.back().seconds - chain.front().seconds;
  const Arc arc = FitArc(chain);
  const double radius = MeanOver(chain, [](const BallGlimpse& glimpse) { return glimpse.candidate.oval.radius; });
  const double speed =
      MeanOver(chain, [&](const BallGlimpse& g) { return cv::norm(arc.VelocityAt(g.seconds)); }) / radius;
  const double frames = std::min(count, 2 + 35 * seconds);  // Frames that follow closely show the same thing twice.
  return frames * std::pow(Looks(chain, arc, radius, seconds / (count - 1)), 1.2) * Moves(arc, speed, seconds, radius);
}

}  // namespace fovea
