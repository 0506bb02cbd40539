// Harel 2006, with the flicker or the motion features alone. The original compares neighbouring frames and stretches
// whatever it finds. Here change is measured over a fixed time, and what is no stronger than noise is left out.
#include <algorithm>
#include <cmath>
#include <numbers>

#include <opencv2/imgproc.hpp>

#include "src/saliency/classic/classic.h"
#include "src/saliency/classic/gbvs_graph.h"
#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/size_cache.h"

namespace fovea::saliency {
namespace {

constexpr float kWhite = 255;

// The largest change that noise explains, in 8-bit levels. Gaussian noise stays within 7 times its mean size. The upper
// bound is for frames whose mean change comes from motion, and the lower for compression artefacts.
float NoiseBetween(const Map& now, const Map& before) {
  const double mean_change = cv::norm(now, before, cv::NORM_L1) / static_cast<double>(now.total());
  return static_cast<float>(std::clamp(7 * mean_change, 0.5, 4.0));
}

// The earlier frame that lies nearest to 40 ms back, so that things move as far at any frame rate.
const Frame& FrameToCompare(const FrameWindow& window) {
  constexpr double kLagSeconds = 0.04;
  return **std::ranges::min_element(window.earlier, {}, [&](const std::shared_ptr<const Frame>& frame) {
    return std::abs(Seconds(window.current->time()) - Seconds(frame->time()) - kLagSeconds);
  });
}

GbvsGraph::Pyramid Intensity(const Frame& frame, const GbvsGraph& graph, Scratch& scratch) {
  const Map plane = scratch.Take(frame.size(View::k352));
  WidenChannel(frame.Bgr(View::k352), kBrightestChannel, plane);
  return graph.Shrink(plane, scratch);
}

// Each of these writes one feature: a signed change, in 8-bit levels.
void Flicker(const Map& now, const Map& before, int /*feature*/, Map change) { cv::subtract(now, before, change); }

// Reichardt detectors, each between a cell and the place one cell away at 0, 45, 90 or 135 degrees.
constexpr int kDirections = 4;
void Motion(const Map& now, const Map& before, int direction, Map change) {
  const double angle = direction * std::numbers::pi / kDirections;
  const cv::Point2d middle((now.cols - 1) / 2.0 + std::cos(angle), (now.rows - 1) / 2.0 - std::sin(angle));
  Scratch scratch;
  Map shifted_now = scratch.Take(now.size());
  cv::getRectSubPix(now, now.size(), middle, shifted_now);
  cv::getRectSubPix(before, now.size(), middle, change);
  const float* is = now[0];
  const float* was = before[0];
  const float* is_beside = shifted_now[0];
  for (float& value : Cells(change)) value = (*is++ * value - *was++ * *is_beside++) * (1 / kWhite);
}

Map MapOfChange(const FrameWindow& window, decltype(Flicker) make_feature, int features) {
  constexpr float kPlainChange = 2;  // In levels above the noise. The map fades in up to there.
  if (window.earlier.empty()) return Map::zeros(window.current->size(View::k88));
  const auto graph = CachedForSize<GbvsGraph>(window.current->size(View::k352));
  Scratch scratch;
  const GbvsGraph::Pyramid now = Intensity(*window.current, *graph, scratch);
  const GbvsGraph::Pyramid before = Intensity(FrameToCompare(window), *graph, scratch);
  const Map sum = scratch.Zeros(graph->grid());
  float strongest = 0;
  for (int level = 0; level < GbvsGraph::kLevels; ++level) {
    const float noise = NoiseBetween(now[level], before[level]);
    Map change = scratch.Take(graph->level_size(level));
    for (int feature = 0; feature < features; ++feature) {
      make_feature(now[level], before[level], feature, change);
      for (float& value : Cells(change)) value = std::max(std::abs(value) - noise, 0.F);
      const float peak = FindRange(change).high;
      if (peak > 0) graph->AddActivation(change, level, sum, /*sparse=*/true);
      strongest = std::max(strongest, peak);
    }
  }
  return graph->Finish(sum) * std::min(strongest / kPlainChange, 1.F);
}

}  // namespace

Map GbvsFlicker(const FrameWindow& window) { return MapOfChange(window, Flicker, 1); }
Map GbvsMotion(const FrameWindow& window) { return MapOfChange(window, Motion, kDirections); }

}  // namespace fovea::saliency
