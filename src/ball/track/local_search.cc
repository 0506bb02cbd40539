#include "src/ball/track/local_search.h"

#include <opencv2/imgproc.hpp>

#include "src/ball/detect/candidates.h"

namespace fovea {
namespace {

// BallColourModel::Coverage() on a grid.
struct CoverageMap {
  cv::Rect area;
  int step;
  cv::Mat1f coverage;

  CoverageMap(const BackgroundModel& background, const BallColourModel& colours, cv::Rect area, int step)
      : area(area), step(step), coverage((area.height + step - 1) / step, (area.width + step - 1) / step) {
    float* cell = coverage[0];
    ForPixels(area, step, [&](cv::Point p) {
      *cell++ = colours.Coverage(background.picture().At(p), background.estimate().At(p));
    });
  }

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    const float* cell = coverage[0];
    ForPixels(area, step, [&](cv::Point p) { visit(p, *cell++); });
  }
};

bool IsTaken(const BallSearch& search, cv::Point2f centre) {
  return std::ranges::any_of(search.taken, [&](const Ellipse& ball) { return ball.SquaredNorm(centre) < 1; });
}

// The best centre-surround response of a box filter of the ball's size, with a preference for the predicted position.
std::optional<cv::Point2f> BestPosition(const BackgroundModel& background, const BallColourModel& colours,
                                        const BallSearch& search, cv::Point2f centre, float reach) {
  constexpr float kMinResponse = 0.12F;
  constexpr float kMaxCells = 48;  // From the centre to the side.
  const float radius = search.expected.radius, half = reach + 2 * radius;
  const cv::Rect area = Ellipse{centre, half, half}.Bounds(background.size());
  if (area.empty()) return std::nullopt;
  const int step = std::max(StepFor(radius, 2.5F), std::min(StepFor(half, kMaxCells), StepFor(radius, 1)));
  const CoverageMap map(background, colours, area, step);
  const int inner = std::max(1, cvRound(0.75F * radius / step - 0.5F)), outer = 2 * inner + 2;
  cv::Mat1f inside, around;
  cv::blur(map.coverage, inside, {2 * inner + 1, 2 * inner + 1});
  cv::blur(map.coverage, around, {2 * outer + 1, 2 * outer + 1});

  std::optional<cv::Point2f> best;
  float most = 0;
  ForPixels({{}, inside.size()}, 1, [&](cv::Point cell) {
    const float response = inside(cell) - around(cell);
    if (response < kMinResponse || response <= most) return;
    const cv::Point2f p = area.tl() + cell * step, miss = (p - search.expected.centre) / (search.sigma + radius);
    if (cv::norm(p - centre) > reach + step) return;
    const float score = IsTaken(search, p) ? 0 : response * (0.5F + 0.5F / (1 + miss.dot(miss) / 4));
    if (score > most) most = score, best = p;
  });
  return best;
}

// Fits the ball's outline to the coverage around `start`. Nothing if no blob is there.
std::optional<BallMatch> Outline(const BackgroundModel& background, const BallColourModel& colours,
                                 const BallSearch& search, cv::Point2f start) {
  constexpr int kRounds = 3;
  const float radius = search.expected.radius, margin = 1 + 0.4F * radius;
  Ellipse ellipse = search.expected;
  ellipse.centre = start;
  const cv::Rect area = ellipse.Grown(3 * margin).Bounds(background.size());
  if (area.empty()) return std::nullopt;
  const CoverageMap map(background, colours, area, StepFor(radius, 6));

  BallMatch match;
  float filled = 0;
  for (int round = 0; round < kRounds; ++round) {
    const Ellipse window = ellipse.Grown(margin);
    cv::Vec2f core(0, 1e-3F), ring(0, 1e-3F);  // Sums and counts.
    map.ForEach([&](cv::Point p, float coverage) {
      if (ellipse.SquaredNorm(p) < 0.6F) core += cv::Vec2f(coverage, 1);
      if (window.SquaredNorm(p) > 1) ring += cv::Vec2f(coverage, 1);
    });
    const float ground = ring[0] / ring[1];
    match.strength = core[0] / core[1] - ground;
    if (match.strength < 0.1F) return std::nullopt;
    EllipseMoments moments;
    map.ForEach([&](cv::Point p, float coverage) {
      const float weight = std::min(1.F, 2.5F * (coverage - ground) / match.strength - 0.5F);
      if (weight > 0 && window.SquaredNorm(p) <= 1) moments.Add(p, weight);
    });
    if (moments.total() == 0) return std::nullopt;
    match.ellipse = moments.Fit(map.step);
    filled = moments.total() * static_cast<float>(map.step * map.step);
    ellipse.centre = match.ellipse.centre;
  }
  if (filled < 0.3F * static_cast<float>(CV_PI) * radius * radius) return std::nullopt;
  match.strength = std::min(1.F, match.strength / search.expected.Opacity());
  match.whole = filled > 0.8F * match.ellipse.area() && std::abs(match.ellipse.radius - radius) < 0.5F + 0.25F * radius;
  return match;
}

float MeanChange(const BackgroundModel& background, const Ellipse& ellipse) {
  float sum = 0, count = 1e-3F;
  ForPixels(ellipse.Bounds(background.size()), StepFor(ellipse.radius, 3), [&](cv::Point p) {
    if (ellipse.SquaredNorm(p) < 0.7F) sum += background.change()(p), ++count;
  });
  return sum / count;
}

std::optional<BallMatch> MatchWithin(const BackgroundModel& background, const BallColourModel& colours,
                                     const BallSearch& search, cv::Point2f centre, float reach) {
  const std::optional<cv::Point2f> position = BestPosition(background, colours, search, centre, reach);
  std::optional<BallMatch> match = position ? Outline(background, colours, search, *position) : std::nullopt;
  if (!match) return std::nullopt;
  match->contrast = MeanChange(background, match->ellipse);
  Ellipse& ellipse = match->ellipse;
  Ellipse guess = match->whole ? ellipse : search.expected;
  guess.centre = ellipse.centre;
  const Rim rim = FindRim(background.picture(), guess, match->contrast);
  match->support = rim.support;
  // The centroid of the colours is more precise than the rim, unless a part of the ball is hidden or like the
  // background.
  const bool narrow = ellipse.radius < 0.88F * search.expected.radius;
  if ((!match->whole && rim.support > 0.45F) || (narrow && rim.support > 0.6F)) {
    ellipse = rim.ellipse;
  } else if (rim.support > 0.7F) {
    ellipse.radius = rim.ellipse.radius, ellipse.length = std::max(ellipse.length, ellipse.radius);
  } else {  // The less of the ball shows, the less certain its centre is, and the more the prediction counts.
    const cv::Point2f way = search.expected.centre - ellipse.centre;
    ellipse.centre +=
        way * std::clamp((0.95 * search.expected.radius - ellipse.radius) / (cv::norm(way) + 1e-3), 0.0, 1.0);
  }
  if (IsTaken(search, ellipse.centre)) return std::nullopt;
  match->crowding = Crowding(background, ellipse, match->contrast);
  return match;
}

float MatchScore(const std::optional<BallMatch>& match) {
  return match ? match->strength * std::min(1.3F, 2.4F * (match->support - 0.15F)) * (match->whole ? 1 : 0.75F) : 0;
}

}  // namespace

std::optional<BallMatch> SearchForBall(const BackgroundModel& background, const BallColourModel& colours,
                                       const BallSearch& search) {
  constexpr float kSure = 0.6F;
  constexpr float kMinOnPath = 0.2F;
  constexpr float kMinOffPath = 0.4F;
  const float near = search.expected.radius + 2 * search.sigma;
  std::optional<BallMatch> on_path = MatchWithin(background, colours, search, search.expected.centre, near);
  if (MatchScore(on_path) >= kSure) return on_path;
  std::optional<BallMatch> off_path = MatchWithin(background, colours, search, search.last, search.reach);
  if (MatchScore(off_path) >= std::max(kMinOffPath, 1.3F * MatchScore(on_path)) &&
      off_path->contrast > background.threshold() && off_path->crowding < 0.35F) {
    return off_path;
  }
  return MatchScore(on_path) >= kMinOnPath ? on_path : std::nullopt;
}

}  // namespace fovea
