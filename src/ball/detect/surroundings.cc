#include "src/ball/detect/candidates.h"

namespace fovea {
namespace {

constexpr int kDirections = 16;

cv::Point2f Direction(int index) {
  static const auto kAll = [] {
    std::array<cv::Point2f, kDirections> all;
    for (int i = 0; i < kDirections; ++i)
      all[i] = cv::Point2d(std::cos(2 * CV_PI * i / kDirections), std::sin(2 * CV_PI * i / kDirections));
    return all;
  }();
  return kAll[index];
}

}  // namespace

float Crowding(const BackgroundModel& background, const Ellipse& ellipse, float contrast) {
  const float level = std::max<float>(background.threshold(), 0.3F * contrast);
  int changed = 0;
  for (const float gap : {2 + 0.5F * ellipse.radius, 4 + 1.2F * ellipse.radius}) {
    const Ellipse ring = ellipse.Grown(gap);
    for (int i = 0; i < kDirections; ++i) {
      const cv::Point p = ring.At(Direction(i));
      changed += p.inside({{}, background.size()}) && background.change()(p) > level ? 1 : 0;
    }
  }
  return static_cast<float>(changed) / (2 * kDirections);
}

float NearbyMotion(const BackgroundModel& background, const Ellipse& ellipse) {
  const Ellipse near = ellipse.Grown(2 + 0.5F * ellipse.radius), far = ellipse.Grown(24 + 3 * ellipse.radius);
  float changed = 0, all = 1;
  ForPixels(far.Bounds(background.size()), StepFor(far.radius, 10), [&](cv::Point p) {
    if (near.SquaredNorm(p) > 1) ++all, changed += background.change()(p) > background.threshold() ? 1 : 0;
  });
  return changed / all;
}

float Isolation(const ColourPlanes& picture, const Ellipse& ellipse, float contrast) {
  const Ellipse ring = ellipse.Grown(1.5F + 0.35F * ellipse.radius);
  std::array<float, kDirections> steps;
  for (int i = 0; i < kDirections; ++i) {
    const cv::Vec3f step =
        picture.Interpolated(ellipse.At(Direction(i) * 0.55F)) - picture.Interpolated(ring.At(Direction(i)));
    steps[i] = std::min(1.F, static_cast<float>(cv::norm(step, cv::NORM_L1)) / contrast);
  }
  float least = 1;
  for (int i = 0; i < kDirections; ++i) {
    least = std::min(least, (steps[i] + steps[(i + 1) % kDirections] + steps[(i + 2) % kDirections]) / 3);
  }
  return least;
}

}  // namespace fovea
