#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "fovea/localize/locate.h"
#include "src/localize/caches.h"
#include "src/localize/search/search.h"

namespace fovea {
namespace localize {
namespace {

float SquaredNorm(const Responses& responses) {
  return std::inner_product(responses.begin(), responses.end(), responses.begin(), 0.F);
}

// The mean over the octaves of each pixel's squared distance from `wanted`, whose finest real octave is `finest`.
// Where a log-polar sensor's receptors are 2^k pixels apart, its first scale is the memory's scale k: the comparison
// shifts by k scales, and the finer ones drop out.
cv::Mat1f SquaredDistances(const ResponseVector& wanted, float finest, const Scene& scene, bool normalised) {
  constexpr float kFaintEnergy = 4;  // Keeps noise from being normalised into a pattern.
  const ResponseMaps& maps = scene.cache().responses.Get([&] { return ResponseMaps(scene); });
  cv::Mat1f sum = cv::Mat1f::zeros(scene.view_size()), total = cv::Mat1f::zeros(scene.view_size());
  finest = std::min<float>(finest, kOctaves - 1);
  for (int octave = 0; octave < kOctaves; ++octave) {
    const cv::Mat1f dots = maps.Dot(octave, wanted[octave]);
    const float ours = SquaredNorm(wanted[octave]);
    for (int y = 0; y < sum.rows; ++y) {
      const float *dot = dots[y], *theirs = maps.SquaredNorm(octave)[y], *acuity = maps.acuity_octaves()[y];
      float *sums = sum[y], *totals = total[y];
#pragma omp simd
      for (int x = 0; x < sum.cols; ++x) {
        const float weight = std::clamp(static_cast<float>(octave + 1) - std::max(acuity[x], finest), 0.F, 1.F);
        sums[x] += weight * (normalised ? 2 - 2 * dot[x] / std::sqrt((ours + kFaintEnergy) * (theirs[x] + kFaintEnergy))
                                        : std::max(ours + theirs[x] - 2 * dot[x], 0.F));
        totals[x] += weight;
      }
    }
  }
  return sum / total;
}

// The bottom of the paraboloid through a pixel and its neighbours, if that lies among them.
cv::Point2f RefineMinimum(const cv::Mat1f& image, cv::Point at) {
  if (!cv::Rect(1, 1, image.cols - 2, image.rows - 2).contains(at)) return at;
  const auto value = [&](int x, int y) { return image(at.y + y, at.x + x); };
  const float twist = (value(1, 1) + value(-1, -1) - value(1, -1) - value(-1, 1)) / 4;
  const cv::Matx22f bend(value(1, 0) + value(-1, 0) - 2 * value(0, 0), twist,  //
                         twist, value(0, 1) + value(0, -1) - 2 * value(0, 0));
  const cv::Point2f step = bend.inv() * cv::Point2f(value(-1, 0) - value(1, 0), value(0, -1) - value(0, 1)) / 2;
  return cv::determinant(bend) > 0 && cv::norm(step) < 1.5 ? cv::Point2f(at) + step : cv::Point2f(at);
}

}  // namespace

ScoredPose NearestResponse(const Appearance& appearance, const Scene& scene) {
  const ResponseVector wanted = ResponseVectorAt(appearance.octaves, appearance.centre);
  const cv::Mat1f distances = SquaredDistances(wanted, std::log2(appearance.acuity), scene, /*normalised=*/false);
  double least = 0;
  cv::Point at;
  cv::minMaxLoc(distances, &least, nullptr, &at);
  const Pose pose{RefineMinimum(distances, at)};

  // The paper has no confidence. This one is 1/2 where the best place elsewhere has twice the squared distance.
  constexpr int kOwnRadius = 16;
  cv::Mat1b elsewhere(distances.size(), 1);
  cv::circle(elsewhere, at, kOwnRadius, 0, cv::FILLED);
  double rival = 0;
  cv::minMaxLoc(distances, &rival, nullptr, nullptr, nullptr, elsewhere);
  return {.pose = pose, .confidence = rival > least ? static_cast<float>(1 - least / rival) : 0};
}

}  // namespace localize

Map DistanceImage(const RememberedPoint& point, const Scene& scene, const Match& match, LocateMethod method) {
  const Appearance& appearance = point.appearance();
  const cv::Matx22f warp = match.found ? match.warp : cv::Matx22f::eye();
  const float zoom = localize::Pose{.axes = warp}.scale();
  const float turn = std::atan2(warp(1, 0) - warp(0, 1), warp(0, 0) + warp(1, 1));
  const ResponseVector remembered = ResponseVectorAt(appearance.octaves, appearance.centre);
  ResponseVector wanted;
  for (int octave = 0; octave < kOctaves; ++octave) wanted[octave] = Steer(AtScale(remembered, octave, zoom), turn);
  const cv::Mat1f distances =
      localize::SquaredDistances(wanted, std::log2(appearance.acuity * zoom), scene, method == LocateMethod::kVerified);
  return cv::Mat(cv::max(1 - distances / (cv::mean(distances)[0] + 1e-6), 0));
}

}  // namespace fovea
