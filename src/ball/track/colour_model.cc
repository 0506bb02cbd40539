#include "src/ball/track/colour_model.h"

#include <vector>

namespace fovea {

TwoColours TwoColours::Of(std::span<const cv::Vec3f> colours) {
  constexpr int kRounds = 4;
  const auto count = static_cast<float>(colours.size());
  cv::Vec3f mean;
  for (const cv::Vec3f& colour : colours) mean += colour / count;
  // The split starts across the direction in which the colours spread most.
  cv::Matx33f spread;
  for (const cv::Vec3f& colour : colours) spread += (colour - mean) * (colour - mean).t();
  cv::Vec3f way(1, 0.7F, 0.4F);
  for (int round = 0; round < kRounds; ++round) way = cv::normalize(spread * way);

  TwoColours two{{mean - way, mean + way}};
  for (int round = 0; round < kRounds; ++round) {
    std::array<cv::Vec3f, 2> sums = {};
    std::array<float, 2> counts = {};
    two.variance = 0;
    for (const cv::Vec3f& colour : colours) {
      const int i = two.Nearer(colour);
      sums[i] += colour, ++counts[i];
      two.variance += (colour - two.means[i]).dot(colour - two.means[i]) / count;
    }
    for (int i = 0; i < 2; ++i) two.means[i] = counts[i] > 0 ? sums[i] / counts[i] : mean;
  }
  return two;
}

void BallColourModel::Update(const BackgroundModel& background, const Ellipse& ellipse, float share) {
  constexpr size_t kMinPixels = 4;
  std::vector<cv::Vec3f> inside;
  ForPixels(ellipse.Bounds(background.size()), StepFor(ellipse.radius, 5), [&](cv::Point p) {
    if (ellipse.SquaredNorm(p) < 0.55F && background.change()(p) > background.threshold()) {
      const cv::Vec3f behind = background.estimate().At(p);
      inside.push_back(behind + (background.picture().At(p) - behind) / ellipse.Opacity());
    }
  });
  if (inside.size() < kMinPixels) return;
  TwoColours seen = TwoColours::Of(inside);
  if ((seen.means[1] - seen.means[0]).dot(colours_.means[1] - colours_.means[0]) < 0) {
    std::swap(seen.means[0], seen.means[1]);
  }
  for (int i = 0; i < 2; ++i) colours_.means[i] += share * (seen.means[i] - colours_.means[i]);
  colours_.variance += share * (seen.variance - colours_.variance);
}

float BallColourModel::DistanceTo(cv::Vec3f colour) const {
  const cv::Vec3f between = colours_.means[1] - colours_.means[0], offset = colour - colours_.means[0];
  const float along = std::clamp(offset.dot(between) / (between.dot(between) + 1), 0.F, 1.F);
  return static_cast<float>(cv::norm(offset - along * between));
}

}  // namespace fovea
