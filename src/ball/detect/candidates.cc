#include "src/ball/detect/candidates.h"

#include <cstring>
#include <optional>

#include <opencv2/imgproc.hpp>

#include "src/ball/detect/hough.h"
#include "src/ball/detect/surroundings.h"

namespace fovea {
namespace {

constexpr float kMostCrowding = 0.35F;

// Connected cells of two by two pixels that have changed.
struct ChangedRegion {
  std::span<const cv::Point> cells;
  cv::Rect bounds;  // In pixels.
  float contrast = 0;
};

const uint8_t* SkipZeros(const uint8_t* at, const uint8_t* end) {
  for (uint64_t eight = 0; end - at >= 8; at += 8) {
    std::memcpy(&eight, at, sizeof(eight));
    if (eight != 0) break;
  }
  while (at != end && *at == 0) ++at;
  return at;
}

template <typename Visit>
void ForChangedRegions(const BackgroundModel& backdrop, const Visit& visit) {
  const cv::Size size = backdrop.size() / 2;
  if (size.empty()) return;
  cv::Mat1b framed = cv::Mat1b::zeros(size + cv::Size(2, 2)), cells = framed(cv::Rect({1, 1}, size));
  cv::resize(backdrop.change()(cv::Rect({}, size * 2)), cells, size, 0, 0, cv::INTER_AREA);
  cv::threshold(cells, cells, backdrop.threshold(), 0, cv::THRESH_TOZERO);
  std::vector<cv::Point> found;
  for (int y = 0; y < size.height; ++y) {
    const uint8_t* row = cells[y];
    for (int x = 0; x < size.width; ++x) {
      x = static_cast<int>(SkipZeros(row + x, row + size.width) - row);
      if (x == size.width) break;
      int sum = 0;
      cv::Point low(x, y), high = low;
      found.clear();
      const auto take = [&](cv::Point p) {
        uint8_t& cell = framed(p.y + 1, p.x + 1);
        if (cell != 0) sum += std::exchange(cell, 0), found.push_back(p);
      };
      take(low);
      for (size_t i = 0; i < found.size(); ++i) {
        const cv::Point p = found[i];
        low.x = std::min(low.x, p.x), high = {std::max(high.x, p.x), std::max(high.y, p.y)};
        take({p.x - 1, p.y}), take({p.x + 1, p.y}), take({p.x, p.y - 1}), take({p.x, p.y + 1});
      }
      visit(ChangedRegion{found, {2 * low, 2 * high + cv::Point(2, 2)}, 1.F * sum / static_cast<float>(found.size())});
    }
  }
}

// The oval of the region's stronger pixels, which leaves out a shadow, if they fill it.
std::optional<Oval> FilledOval(const BackgroundModel& backdrop, const ChangedRegion& region) {
  const float level = std::max<float>(backdrop.threshold(), 0.45F * region.contrast);
  OvalMoments moments;
  for (const cv::Point cell : region.cells) {
    ForPixels({2 * cell, cv::Size(2, 2)}, 1, [&](cv::Point p) {
      if (backdrop.change()(p) > level) moments.Add(p, 1);
    });
  }
  if (moments.total() == 0) return std::nullopt;
  const Oval oval = moments.Fit(1);
  if (moments.total() < 0.7 * oval.area() || oval.length > 4 * oval.radius) return std::nullopt;
  return oval;
}

// For a ball that touches something else that moves.
Oval LargestCircleIn(const ChangedRegion& region) {
  const cv::Point corner = region.bounds.tl() / 2 - cv::Point(1, 1);
  cv::Mat1b mask = cv::Mat1b::zeros(region.bounds.size() / 2 + cv::Size(2, 2));
  for (const cv::Point cell : region.cells) mask(cell - corner) = 1;
  cv::Mat1f depth;
  cv::distanceTransform(mask, depth, cv::DIST_L2, 3);
  double deepest = 0;
  cv::Point at;
  cv::minMaxLoc(depth, nullptr, &deepest, nullptr, &at);
  const auto radius = static_cast<float>(2 * deepest);
  return {cv::Point2f(2 * (at + corner)) + cv::Point2f(0.5F, 0.5F), radius, radius};
}

cv::Vec3f MeanColour(const ColourPlanes& picture, const Oval& oval) {
  cv::Vec3f sum;
  ForPixels({-2, -2, 5, 5}, 1, [&](cv::Point p) { sum += picture.Interpolated(oval.At(cv::Point2f(p) * 0.25F)); });
  return sum / 25;
}

bool IsShadow(cv::Vec3f colour, cv::Vec3f behind) {
  const cv::Vec3f black(0, 128, 128);
  const float light = colour[0] / (behind[0] + 1);
  return light > 0.55F && light < 1 &&
         cv::norm(colour - black - light * (behind - black)) < 2 + 0.2F * (behind[0] - colour[0]);
}

bool IsDimmed(cv::Vec3f colour, cv::Vec3f behind) {
  const cv::Vec3f seen = OpponentsToRgb(colour), lit = OpponentsToRgb(behind);
  const auto loss = [&](int i) { return 1 - seen[i] / std::max(lit[i], 1.F); };
  const auto [least, most] = std::minmax({loss(0), loss(1), loss(2)});
  return most < 0.7F && least > 0.25F * most - 0.02F;
}

}  // namespace

std::vector<BallCandidate> FindBallCandidates(const BackgroundModel& backdrop, float least_radius,
                                              std::span<const Oval> known) {
  constexpr size_t kMostVotes = 10;
  constexpr float kLeastSupport = 0.4F;
  const float most_radius = 0.25F * static_cast<float>(std::min(backdrop.size().width, backdrop.size().height));
  std::vector<BallCandidate> guesses;
  const auto consider = [&](const Oval& oval, float contrast) {
    if (oval.radius < least_radius || oval.radius > most_radius) return;
    if (std::ranges::any_of(
            known, [&](const Oval& ball) { return ball.Grown(oval.radius / 2).ReachSquared(oval.centre) < 1; }))
      return;
    const float crowding = Crowding(backdrop, oval, contrast);
    if (crowding <= kMostCrowding) guesses.push_back({.oval = oval, .contrast = contrast, .crowding = crowding});
  };
  ForChangedRegions(backdrop, [&](const ChangedRegion& region) {
    const auto area = static_cast<float>(4 * region.cells.size());
    if (area < 2.5F * least_radius * least_radius || area > 6 * most_radius * most_radius) return;
    const std::optional<Oval> oval = FilledOval(backdrop, region);
    if (oval) consider(*oval, region.contrast);
    if (area < std::max(150, region.bounds.area() / 3) || (oval && oval->length < 1.25F * oval->radius)) return;
    const Oval circle = LargestCircleIn(region);
    if (circle.radius >= 5 && circle.area() > 0.2F * area) consider(circle, region.contrast);
  });

  const auto promise = [](const BallCandidate& guess) {
    return guess.contrast * std::min(guess.oval.radius, 8.F) / (0.1F + guess.crowding);
  };
  std::ranges::stable_sort(guesses, std::greater(), promise);
  guesses.resize(std::min(guesses.size(), kMostVotes));
  for (BallCandidate& guess : guesses) {
    const Rim rim = FindRim(backdrop.picture(), guess.oval, guess.contrast);
    guess.oval = rim.oval, guess.support = rim.support;
  }

  std::ranges::stable_sort(guesses, std::greater(), &BallCandidate::support);
  std::vector<BallCandidate> candidates;
  for (BallCandidate& guess : guesses) {
    const auto covers = [&](const BallCandidate& better) { return better.oval.ReachSquared(guess.oval.centre) < 1; };
    if (guess.support < kLeastSupport || std::ranges::any_of(candidates, covers)) continue;
    guess.colour = MeanColour(backdrop.picture(), guess.oval);
    const cv::Vec3f behind = MeanColour(backdrop.behind(), guess.oval);
    guess.shadow = IsShadow(guess.colour, behind);
    guess.dimmed = IsDimmed(guess.colour, behind);
    guess.bustle = Bustle(backdrop, guess.oval);
    guess.apart = Apartness(backdrop.picture(), guess.oval, guess.contrast);
    candidates.push_back(guess);
  }
  return candidates;
}

}  // namespace fovea
