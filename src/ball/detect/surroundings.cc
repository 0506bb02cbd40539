#include "src/ball/detect/surroundings.h"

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

float Crowding(const BackgroundModel& backdrop, const Oval& oval, float contrast) {
  const float level = std::max<float>(backdrop.threshold(), 0.3F * contrast);
  int changed = 0;
  for (const float gap : {2 + 0.5F * oval.radius, 4 + 1.2F * oval.radius}) {
    const Oval ring = oval.Grown(gap);
    for (int i = 0; i < kDirections; ++i) {
      const cv::Point p = ring.At(Direction(i));
      changed += p.inside({{}, backdrop.size()}) && backdrop.change()(p) > level ? 1 : 0;
    }
  }
  return static_cast<float>(changed) / (2 * kDirections);
}

float Bustle(const BackgroundModel& backdrop, const Oval& oval) {
  const Oval near = oval.Grown(2 + 0.5F * oval.radius), far = oval.Grown(24 + 3 * oval.radius);
  float changed = 0, all = 1;
  ForPixels(far.Bounds(backdrop.size()), StepFor(far.radius, 10), [&](cv::Point p) {
    if (near.ReachSquared(p) > 1) ++all, changed += backdrop.change()(p) > backdrop.threshold() ? 1 : 0;
  });
  return changed / all;
}

float Apartness(const ColourPlanes& picture, const Oval& oval, float contrast) {
  const Oval ring = oval.Grown(1.5F + 0.35F * oval.radius);
  std::array<float, kDirections> steps;
  for (int i = 0; i < kDirections; ++i) {
    const cv::Vec3f step =
        picture.Interpolated(oval.At(Direction(i) * 0.55F)) - picture.Interpolated(ring.At(Direction(i)));
    steps[i] = std::min(1.F, static_cast<float>(cv::norm(step, cv::NORM_L1)) / contrast);
  }
  float least = 1;
  for (int i = 0; i < kDirections; ++i) {
    least = std::min(least, (steps[i] + steps[(i + 1) % kDirections] + steps[(i + 2) % kDirections]) / 3);
  }
  return least;
}

}  // namespace fovea
