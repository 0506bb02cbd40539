#include "src/gaze/crop_cues.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "src/reframe/scene.h"

namespace fovea {
namespace {

// Gaze that rests around the centre would hold the window there, so the peaks count for more. The power is chosen on
// training clips.
Map Sharpened(const Map& density) {
  constexpr double kPower = 1.5;
  Map sharp;
  cv::pow(density, kPower, sharp);
  return sharp;
}

}  // namespace

void CropCueAnalysis::Measure(FrameWork& work, std::any& own) const {
  const Prediction& prediction = work.prediction;
  double darkest = 0, brightest = 0;
  cv::minMaxLoc(work.frame().Gray(View::k88), &darkest, &brightest);
  const Timestamp began = prediction.shot_change ? prediction.shot_change->first : prediction.time;
  own = CropScene{.seconds = work.exact_time,
                  .display_size = prediction.display_size,
                  .follows_cut = prediction.reset != Reset::kNone && prediction.reset != Reset::kFirstFrame,
                  .change_seconds = static_cast<float>(Seconds(prediction.time) - Seconds(began)),
                  .bars = DetectBars(work.frame()),
                  .contrast = static_cast<int>(brightest - darkest)};
}

void CropCueAnalysis::Update(FrameWork& work, std::any& own) {
  Prediction& prediction = work.prediction;
  auto& scene = std::any_cast<CropScene&>(own);
  if (const Density& density = prediction.densities.front(); !density.nothing_salient)
    scene.SetGaze(Sharpened(density.map));
  std::vector<TrackedFace> widest(std::min(prediction.faces.size(), CropScene::kMaxFaces));
  const auto width = [](const TrackedFace& tracked) { return tracked.face.box.width; };
  std::ranges::partial_sort_copy(prediction.faces, widest, std::greater(), width, width);
  std::vector<Talker> talkers;
  for (const auto& [id, face, talking] : widest) {
    scene.faces.push_back(face.box);
    if (talking) talkers.push_back({face.box, *talking});
  }
  FavourTalkers(talkers, scene);
  prediction.crop_scene = std::make_shared<const CropScene>(std::move(scene));
}

}  // namespace fovea
