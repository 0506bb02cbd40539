#include "src/reframe/moment.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "src/reframe/worth.h"

namespace fovea::reframe {
namespace {

void ShareOut(Moment& moment) {
  const auto each_thing = [&](const auto& use) {
    std::ranges::for_each(moment.heads, use);
    std::ranges::for_each(moment.lines, use);
    std::ranges::for_each(moment.figures, use);
    std::ranges::for_each(moment.targets, use);
    use(moment.page);
  };
  float total = 1;
  each_thing([&](const Thing& thing) { total += thing.worth; });
  each_thing([&](Thing& thing) { thing.worth /= total; });
  moment.gaze_worth = 1 / total;
  // Half of a face is worse than none of it.
  for (Head& head : moment.heads) head.slice_cost += 0.3F * head.worth;
}

}  // namespace

Moment Weigh(const CropScene& scene, Map density, const cv::Rect& area, const Remit& remit) {
  Moment moment;
  if (density.empty()) return moment;
  // In video, gaze that rests around the centre would hold the window there, so the peaks count for more.
  if (!remit.is_still) cv::pow(density, 1.25, density);
  if (!scene.lines.empty()) DisregardOverlays(scene, density);
  density = ToDensity(density);
  moment.gaze = moment.gaze_ahead = GazeField(density, scene.display_size);
  WeighHeads(scene, area, remit, moment);
  WeighLines(scene, area, remit, moment);
  WeighBallsAndFollowed(scene, moment);
  // These mostly call for a wider view, which a crop cannot give and a thumbnail is better without.
  if (!remit.is_still && !remit.is_crop) {
    WeighFigures(scene, area, remit, moment);
    WeighPeaks(density, scene.display_size, area, moment);
  }
  moment.has_followed = !scene.followed.empty() || std::ranges::any_of(scene.faces, &SceneFace::followed);
  ShareOut(moment);
  return moment;
}

}  // namespace fovea::reframe
