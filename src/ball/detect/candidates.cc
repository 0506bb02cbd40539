#include "src/ball/detect/candidates.h"

#include <cstring>
#include <optional>

#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

constexpr float kMaxCrowding = 0.35F;

// A connected component of changed cells, each of two by two pixels.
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
void ForChangedRegions(const BackgroundModel& background, const Visit& visit) {
  const cv::Size size = background.size() / 2;
  if (size.empty()) return;
  cv::Mat1b framed = cv::Mat1b::zeros(size + cv::Size(2, 2)), cells = framed(cv::Rect({1, 1}, size));
  cv::resize(background.change()(cv::Rect({}, size * 2)), cells, size, 0, 0, cv::INTER_AREA);
  cv::threshold(cells, cells, background.threshold(), 0, cv::THRESH_TOZERO);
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

// Fits an ellipse to the region's stronger pixels, which leaves out a shadow. Nothing if they do not fill it.
std::optional<Ellipse> FitFilledEllipse(const BackgroundModel& background, const ChangedRegion& region) {
  const float level = std::max<float>(background.threshold(), 0.45F * region.contrast);
  EllipseMoments moments;
  for (const cv::Point cell : region.cells) {
    ForPixels({2 * cell, cv::Size(2, 2)}, 1, [&](cv::Point p) {
      if (background.change()(p) > level) moments.Add(p, 1);
    });
  }
  if (moments.total() == 0) return std::nullopt;
  const Ellipse ellipse = moments.Fit(1);
  if (moments.total() < 0.7 * ellipse.area() || ellipse.length > 4 * ellipse.radius) return std::nullopt;
  return ellipse;
}

// For a ball that touches something else that moves.
Ellipse LargestCircleIn(const ChangedRegion& region) {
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

cv::Vec3f MeanColour(const ColourPlanes& picture, const Ellipse& ellipse) {
  cv::Vec3f sum;
  ForPixels({-2, -2, 5, 5}, 1, [&](cv::Point p) { sum += picture.Interpolated(ellipse.At(cv::Point2f(p) * 0.25F)); });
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

std::vector<BallCandidate> FindBallCandidates(const BackgroundModel& background, float least_radius,
                                              std::span<const Ellipse> known) {
  constexpr size_t kMaxVotes = 10;
  constexpr float kMinSupport = 0.4F;
  const float most_radius = 0.25F * static_cast<float>(std::min(background.size().width, background.size().height));
  std::vector<BallCandidate> guesses;
  const auto consider = [&](const Ellipse& ellipse, float contrast) {
    if (ellipse.radius < least_radius || ellipse.radius > most_radius) return;
    if (std::ranges::any_of(
            known, [&](const Ellipse& ball) { return ball.Grown(ellipse.radius / 2).SquaredNorm(ellipse.centre) < 1; }))
      return;
    const float crowding = Crowding(background, ellipse, contrast);
    if (crowding <= kMaxCrowding) guesses.push_back({.ellipse = ellipse, .contrast = contrast, .crowding = crowding});
  };
  ForChangedRegions(background, [&](const ChangedRegion& region) {
    const auto area = static_cast<float>(4 * region.cells.size());
    if (area < 2.5F * least_radius * least_radius || area > 6 * most_radius * most_radius) return;
    const std::optional<Ellipse> ellipse = FitFilledEllipse(background, region);
    if (ellipse) consider(*ellipse, region.contrast);
    if (area < std::max(150, region.bounds.area() / 3) || (ellipse && ellipse->length < 1.25F * ellipse->radius))
      return;
    const Ellipse circle = LargestCircleIn(region);
    if (circle.radius >= 5 && circle.area() > 0.2F * area) consider(circle, region.contrast);
  });

  const auto priority = [](const BallCandidate& guess) {
    return guess.contrast * std::min(guess.ellipse.radius, 8.F) / (0.1F + guess.crowding);
  };
  std::ranges::stable_sort(guesses, std::greater(), priority);
  guesses.resize(std::min(guesses.size(), kMaxVotes));
  for (BallCandidate& guess : guesses) {
    const Rim rim = FindRim(background.picture(), guess.ellipse, guess.contrast);
    guess.ellipse = rim.ellipse, guess.support = rim.support;
  }

  std::ranges::stable_sort(guesses, std::greater(), &BallCandidate::support);
  std::vector<BallCandidate> candidates;
  for (BallCandidate& guess : guesses) {
    const auto covers = [&](const BallCandidate& better) {
      return better.ellipse.SquaredNorm(guess.ellipse.centre) < 1;
    };
    if (guess.support < kMinSupport || std::ranges::any_of(candidates, covers)) continue;
    guess.colour = MeanColour(background.picture(), guess.ellipse);
    const cv::Vec3f behind = MeanColour(background.estimate(), guess.ellipse);
    guess.shadow = IsShadow(guess.colour, behind);
    guess.dimmed = IsDimmed(guess.colour, behind);
    guess.nearby_motion = NearbyMotion(background, guess.ellipse);
    guess.isolation = Isolation(background.picture(), guess.ellipse, guess.contrast);
    candidates.push_back(guess);
  }
  return candidates;
}

}  // namespace fovea
