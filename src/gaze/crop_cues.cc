#include "src/gaze/crop_cues.h"

#include <algorithm>

#include <opencv2/core.hpp>

namespace fovea {
namespace {

// In a turned head the eyes and the mouth lie towards the side that it faces.
float FacingOf(const Face& face) {
  constexpr float kProfileShift = 0.25F;  // Of the box's width.
  const float features = (face.left_eye.x + face.right_eye.x + face.mouth.x) / 3 + 0.5F;
  return std::clamp(((features - face.box.x) / face.box.width - 0.5F) / kProfileShift, -1.0F, 1.0F);
}

}  // namespace

CropScene MeasureCropCues(const FrameWork& work) {
  const Prediction& prediction = work.prediction;
  double darkest = 0, brightest = 0;
  cv::minMaxLoc(work.frame().Gray(View::k88), &darkest, &brightest);
  const Timestamp began = prediction.shot_change ? prediction.shot_change->first : prediction.time;
  return {.seconds = work.exact_time,
          .display_size = prediction.display_size,
          .follows_cut = prediction.reset != Reset::kNone && prediction.reset != Reset::kFirstFrame,
          .change_seconds = static_cast<float>(Seconds(prediction.time) - Seconds(began)),
          .in_transition = began < prediction.time,
          .bars = DetectBars(work.frame()),
          .contrast = static_cast<int>(brightest - darkest)};
}

void AddGazeAndFaces(const Prediction& prediction, CropScene& scene) {
  if (const Density& density = prediction.densities.front(); !density.nothing_salient) scene.SetGaze(density.map);
  std::vector<TrackedFace> widest(std::min(prediction.faces.size(), CropScene::kMaxFaces));
  const auto width = [](const TrackedFace& tracked) { return tracked.face.box.width; };
  std::ranges::partial_sort_copy(prediction.faces, widest, std::greater(), width, width);
  for (const auto& [id, face, talking] : widest) {
    scene.faces.push_back({id, face.box, face.score, talking.value_or(0), FacingOf(face)});
  }
}

}  // namespace fovea
