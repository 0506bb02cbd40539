#include "src/ball/detect/search.h"

#include <opencv2/imgproc.hpp>

#include "src/ball/detect/hough.h"
#include "src/ball/detect/surroundings.h"

namespace fovea {
namespace {

// BallPalette::Cover() on a grid.
struct CoverMap {
  cv::Rect area;
  int step;
  cv::Mat1f cover;

  CoverMap(const BackgroundModel& backdrop, const BallPalette& palette, cv::Rect area, int step)
      : area(area), step(step), cover((area.height + step - 1) / step, (area.width + step - 1) / step) {
    float* cell = cover[0];
    ForPixels(area, step,
              [&](cv::Point p) { *cell++ = palette.Cover(backdrop.picture().At(p), backdrop.behind().At(p)); });
  }

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    const float* cell = cover[0];
    ForPixels(area, step, [&](cv::Point p) { visit(p, *cell++); });
  }
};

bool IsTaken(const BallSearch& search, cv::Point2f centre) {
  return std::ranges::any_of(search.taken, [&](const Oval& ball) { return ball.ReachSquared(centre) < 1; });
}

// Where a square of the ball's size most stands out from its surroundings, with a preference for the expected place.
std::optional<cv::Point2f> LikeliestPlace(const BackgroundModel& backdrop, const BallPalette& palette,
                                          const BallSearch& search, cv::Point2f centre, float reach) {
  constexpr float kLeastStandOut = 0.12F;
  constexpr float kMostCells = 48;  // From the centre to the side.
  const float radius = search.expected.radius, half = reach + 2 * radius;
  const cv::Rect area = Oval{centre, half, half}.Bounds(backdrop.size());
  if (area.empty()) return std::nullopt;
  const int step = std::max(StepFor(radius, 2.5F), std::min(StepFor(half, kMostCells), StepFor(radius, 1)));
  const CoverMap map(backdrop, palette, area, step);
  const int inner = std::max(1, cvRound(0.75F * radius / step - 0.5F)), outer = 2 * inner + 2;
  cv::Mat1f inside, around;
  cv::blur(map.cover, inside, {2 * inner + 1, 2 * inner + 1});
  cv::blur(map.cover, around, {2 * outer + 1, 2 * outer + 1});

  std::optional<cv::Point2f> best;
  float most = 0;
  ForPixels({{}, inside.size()}, 1, [&](cv::Point cell) {
    const float stand_out = inside(cell) - around(cell);
    if (stand_out < kLeastStandOut || stand_out <= most) return;
    const cv::Point2f p = area.tl() + cell * step, miss = (p - search.expected.centre) / (search.sigma + radius);
    if (cv::norm(p - centre) > reach + step) return;
    const float score = IsTaken(search, p) ? 0 : stand_out * (0.5F + 0.5F / (1 + miss.dot(miss) / 4));
    if (score > most) most = score, best = p;
  });
  return best;
}

// The ball's outline from the cover around `start`. Nothing if no blob is there.
std::optional<BallMatch> Outline(const BackgroundModel& backdrop, const BallPalette& palette, const BallSearch& search,
                                 cv::Point2f start) {
  constexpr int kRounds = 3;
  const float radius = search.expected.radius, margin = 1 + 0.4F * radius;
  Oval oval = search.expected;
  oval.centre = start;
  const cv::Rect area = oval.Grown(3 * margin).Bounds(backdrop.size());
  if (area.empty()) return std::nullopt;
  const CoverMap map(backdrop, palette, area, StepFor(radius, 6));

  BallMatch match;
  float filled = 0;
  for (int round = 0; round < kRounds; ++round) {
    const Oval window = oval.Grown(margin);
    cv::Vec2f core(0, 1e-3F), ring(0, 1e-3F);  // Sums and counts.
    map.ForEach([&](cv::Point p, float cover) {
      if (oval.ReachSquared(p) < 0.6F) core += cv::Vec2f(cover, 1);
      if (window.ReachSquared(p) > 1) ring += cv::Vec2f(cover, 1);
    });
    const float ground = ring[0] / ring[1];
    match.strength = core[0] / core[1] - ground;
    if (match.strength < 0.1F) return std::nullopt;
    OvalMoments moments;
    map.ForEach([&](cv::Point p, float cover) {
      const float weight = std::min(1.F, 2.5F * (cover - ground) / match.strength - 0.5F);
      if (weight > 0 && window.ReachSquared(p) <= 1) moments.Add(p, weight);
    });
    if (moments.total() == 0) return std::nullopt;
    match.oval = moments.Fit(map.step);
    filled = moments.total() * static_cast<float>(map.step * map.step);
    oval.centre = match.oval.centre;
  }
  if (filled < 0.3F * static_cast<float>(CV_PI) * radius * radius) return std::nullopt;
  match.strength = std::min(1.F, match.strength / search.expected.Opacity());
  match.whole = filled > 0.8F * match.oval.area() && std::abs(match.oval.radius - radius) < 0.5F + 0.25F * radius;
  return match;
}

float MeanChange(const BackgroundModel& backdrop, const Oval& oval) {
  float sum = 0, count = 1e-3F;
  ForPixels(oval.Bounds(backdrop.size()), StepFor(oval.radius, 3), [&](cv::Point p) {
    if (oval.ReachSquared(p) < 0.7F) sum += backdrop.change()(p), ++count;
  });
  return sum / count;
}

std::optional<BallMatch> MatchWithin(const BackgroundModel& backdrop, const BallPalette& palette,
                                     const BallSearch& search, cv::Point2f centre, float reach) {
  const std::optional<cv::Point2f> place = LikeliestPlace(backdrop, palette, search, centre, reach);
  std::optional<BallMatch> match = place ? Outline(backdrop, palette, search, *place) : std::nullopt;
  if (!match) return std::nullopt;
  match->contrast = MeanChange(backdrop, match->oval);
  Oval& oval = match->oval;
  Oval guess = match->whole ? oval : search.expected;
  guess.centre = oval.centre;
  const Rim rim = FindRim(backdrop.picture(), guess, match->contrast);
  match->support = rim.support;
  // The centre of the colours is the finer measure, unless a part of the ball is hidden or matches the backdrop.
  const bool narrow = oval.radius < 0.88F * search.expected.radius;
  if ((!match->whole && rim.support > 0.45F) || (narrow && rim.support > 0.6F)) {
    oval = rim.oval;
  } else if (rim.support > 0.7F) {
    oval.radius = rim.oval.radius, oval.length = std::max(oval.length, oval.radius);
  } else {  // The narrower the part that shows, the farther the true centre may be, and the more the forecast counts.
    const cv::Point2f way = search.expected.centre - oval.centre;
    oval.centre += way * std::clamp((0.95 * search.expected.radius - oval.radius) / (cv::norm(way) + 1e-3), 0.0, 1.0);
  }
  if (IsTaken(search, oval.centre)) return std::nullopt;
  match->crowding = Crowding(backdrop, oval, match->contrast);
  return match;
}

float Merit(const std::optional<BallMatch>& match) {
  return match ? match->strength * std::min(1.3F, 2.4F * (match->support - 0.15F)) * (match->whole ? 1 : 0.75F) : 0;
}

}  // namespace

std::optional<BallMatch> SearchForBall(const BackgroundModel& backdrop, const BallPalette& palette,
                                       const BallSearch& search) {
  constexpr float kSure = 0.6F;
  constexpr float kLeastOnPath = 0.2F;
  constexpr float kLeastOffPath = 0.4F;
  const float near = search.expected.radius + 2 * search.sigma;
  std::optional<BallMatch> on_path = MatchWithin(backdrop, palette, search, search.expected.centre, near);
  if (Merit(on_path) >= kSure) return on_path;
  std::optional<BallMatch> off_path = MatchWithin(backdrop, palette, search, search.last, search.reach);
  if (Merit(off_path) >= std::max(kLeastOffPath, 1.3F * Merit(on_path)) && off_path->contrast > backdrop.threshold() &&
      off_path->crowding < 0.35F) {
    return off_path;
  }
  return Merit(on_path) >= kLeastOnPath ? on_path : std::nullopt;
}

}  // namespace fovea
