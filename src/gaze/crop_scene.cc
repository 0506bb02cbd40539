#include "src/gaze/crop_scene.h"

#include <algorithm>

#include "src/reframe/talkers.h"

namespace fovea {

CropScene SceneToCrop(const Prediction& prediction, double seconds) {
  CropScene scene{.seconds = seconds,
                  .display_size = prediction.display_size,
                  .follows_cut = prediction.reset != Reset::kNone && prediction.reset != Reset::kFirstFrame,
                  .bars = prediction.bars,
                  .contrast = prediction.contrast};
  if (const Density& density = prediction.densities.front(); !density.nothing_salient) scene.SetGaze(density.map);
  std::vector<cv::Rect2f> faces;
  for (const TrackedFace& tracked : prediction.faces) faces.push_back(tracked.face.box);
  const auto kept = faces.begin() + static_cast<ptrdiff_t>(std::min(faces.size(), CropScene::kMaxFaces));
  std::ranges::partial_sort(faces, kept, std::greater(), &cv::Rect2f::width);
  scene.faces.assign(faces.begin(), kept);
  std::vector<Talker> talkers;
  for (size_t i = 0; i < prediction.talk.size(); ++i) {
    if (prediction.talk[i]) talkers.push_back({prediction.faces[i].face.box, *prediction.talk[i]});
  }
  FavourTalkers(talkers, scene);
  return scene;
}

}  // namespace fovea
