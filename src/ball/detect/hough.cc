#include <numeric>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "src/ball/detect/candidates.h"

namespace fovea {
namespace {

constexpr int kRimPatch = 29;
constexpr int kRimMiddle = kRimPatch / 2;
constexpr float kRimRadius = 8;  // The radius of the guess, in the patch.

struct EdgePoint {
  cv::Point2f at;  // From the patch's middle.
  cv::Point2f normal;
};

struct Circle {
  cv::Point2f centre;
  float radius = kRimRadius;
};

std::vector<EdgePoint> CannyEdges(const ColourPlanes& picture, const Ellipse& guess, float contrast) {
  constexpr int kSide = kRimPatch + 2;
  constexpr float kLevels = 4;  // Faint balls need fractions of a level.
  int16_t patch[3][kSide][kSide];
  ForPixels({0, 0, kSide, kSide}, 1, [&](cv::Point p) {
    const cv::Point2f unit = cv::Point2f(p - cv::Point(kRimMiddle + 1, kRimMiddle + 1)) / kRimRadius;
    const cv::Vec3f colour = picture.Interpolated(guess.At(unit));
    for (int i = 0; i < 3; ++i) patch[i][p.y][p.x] = static_cast<int16_t>(kLevels * colour[i]);
  });

  // Sobel gradients, from the plane in which they are largest.
  cv::Mat1s dx(kRimPatch, kRimPatch), dy(kRimPatch, kRimPatch);
  ForPixels({0, 0, kRimPatch, kRimPatch}, 1, [&](cv::Point p) {
    cv::Point steepest;
    for (const auto& plane : patch) {
      const int16_t *a = &plane[p.y][p.x], *b = &plane[p.y + 1][p.x], *c = &plane[p.y + 2][p.x];
      const cv::Point gradient(a[2] - a[0] + 2 * (b[2] - b[0]) + c[2] - c[0],
                               c[0] - a[0] + 2 * (c[1] - a[1]) + c[2] - a[2]);
      if (gradient.dot(gradient) > steepest.dot(steepest)) steepest = gradient;
    }
    dx(p) = static_cast<int16_t>(steepest.x), dy(p) = static_cast<int16_t>(steepest.y);
  });

  const double strong = kLevels * std::max(0.8 * contrast * std::min(1.F, guess.radius / 5), 6.0);
  cv::Mat1b edges;
  cv::Canny(dx, dy, edges, strong / 2, strong, true);
  std::vector<EdgePoint> points;
  ForPixels({0, 0, kRimPatch, kRimPatch}, 1, [&](cv::Point p) {
    if (edges(p) == 0) return;
    const cv::Point2f gradient(dx(p), dy(p));
    points.push_back({p - cv::Point(kRimMiddle, kRimMiddle), gradient / std::sqrt(gradient.dot(gradient))});
  });
  return points;
}

// Each edge point votes for the centres that lie along its normal.
Circle MostVoted(const std::vector<EdgePoint>& points) {
  constexpr int kReach = 5, kSide = 2 * kReach + 1;
  Circle best;
  int most = 0;
  for (const float radius : {8.F, 7.F, 9.F, 6.F, 10.F}) {
    int votes[kSide][kSide] = {};
    for (const EdgePoint& point : points) {
      const cv::Point centre = point.at - point.normal * std::copysign(radius, point.normal.dot(point.at));
      if (std::abs(centre.x) <= kReach && std::abs(centre.y) <= kReach) ++votes[centre.y + kReach][centre.x + kReach];
    }
    ForPixels({1, 1, kSide - 2, kSide - 2}, 1, [&](cv::Point p) {
      const auto row = [&](int y) { return 2 * votes[y][p.x - 1] + 3 * votes[y][p.x] + 2 * votes[y][p.x + 1]; };
      const int sum = 2 * row(p.y - 1) + 3 * row(p.y) + 2 * row(p.y + 1);
      if (sum > most) most = sum, best = {p - cv::Point(kReach, kReach), radius};
    });
  }
  return best;
}

// 1 for a point on the circle whose edge runs along it, falling to 0 at `tolerance` or 30 degrees off.
float OnCircle(const EdgePoint& point, const Circle& circle, float tolerance) {
  const cv::Point2f offset = point.at - circle.centre;
  const float distance = std::sqrt(offset.dot(offset)) + 1e-3F, miss = (distance - circle.radius) / tolerance;
  const float sine = (offset.x * point.normal.y - offset.y * point.normal.x) / distance;
  return std::clamp(1.3F * (1 - miss * miss), 0.F, 1.F) * std::clamp(1.3F * (1 - 4 * sine * sine), 0.F, 1.F);
}

// One step of weighted least squares.
Circle Refined(const std::vector<EdgePoint>& points, const Circle& circle) {
  cv::Matx33f normal = cv::Matx33f::eye();
  cv::Vec3f right;
  for (const EdgePoint& point : points) {
    const float weight = OnCircle(point, circle, 2);
    if (weight == 0) continue;
    const cv::Point2f offset = point.at - circle.centre;
    const float distance = std::sqrt(offset.dot(offset));
    const cv::Vec3f gradient(offset.x / distance, offset.y / distance, 1);
    normal += weight * gradient * gradient.t();
    right += weight * (distance - circle.radius) * gradient;
  }
  const cv::Vec3f step = normal.solve(right, cv::DECOMP_LU);
  return {circle.centre + cv::Point2f(step[0], step[1]), circle.radius + step[2]};
}

float RimSupport(const std::vector<EdgePoint>& points, const Circle& circle) {
  constexpr int kSectors = 24;
  std::array<float, kSectors> sectors = {};
  for (const EdgePoint& point : points) {
    const float weight = OnCircle(point, circle, 1.3F);
    if (weight == 0) continue;
    const float degrees = cv::fastAtan2(point.at.y - circle.centre.y, point.at.x - circle.centre.x);
    float& sector = sectors[static_cast<int>(degrees * kSectors / 360) % kSectors];
    sector = std::max(sector, weight);
  }
  return std::accumulate(sectors.begin(), sectors.end(), 0.F) / kSectors;
}

}  // namespace

Rim FindRim(const ColourPlanes& picture, const Ellipse& guess, float contrast) {
  const std::vector<EdgePoint> points = CannyEdges(picture, guess, contrast);
  const Circle circle = Refined(points, Refined(points, MostVoted(points)));
  const float scale = circle.radius / kRimRadius;
  return {{guess.At(circle.centre / kRimRadius), guess.radius * scale, guess.length * scale, guess.axis},
          RimSupport(points, circle)};
}

}  // namespace fovea
