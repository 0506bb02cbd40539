#include "src/gaze/subject_follower.h"

#include <algorithm>

namespace fovea {

void SubjectFollower::Mark(const Frame& frame, bool starts_shot, CropScene& scene) {
  constexpr double kRoundingSeconds = 1e-3;
  const auto pixels = [&] { return frame.Bgr(View::k352); };
  const cv::Size2f picture = scene.display_size, view = frame.size(View::k352);
  const cv::Point2f scale(view.width / picture.width, view.height / picture.height);
  auto& points = named_.points;
  const auto due = points.upper_bound(scene.seconds + kRoundingSeconds);
  if (starts_shot || due != points.begin()) {
    patches_.clear();
    faces_at_points_.clear();
  }
  for (PatchTracker& patch : patches_) patch.Follow(pixels(), scene.seconds);
  for (; points.begin() != due; points.erase(points.begin())) {
    const cv::Point2f point = points.begin()->second;
    if (point.x >= picture.width || point.y >= picture.height) continue;
    const auto face = std::ranges::find_if(scene.faces, [&](const SceneFace& one) { return one.box.contains(point); });
    if (face != scene.faces.end()) {
      faces_at_points_.push_back(face->id);
    } else if (patches_.size() < CropScene::kMaxFollowed) {
      patches_.emplace_back(pixels(), cv::Point2f(point.x * scale.x, point.y * scale.y), scene.seconds);
    }
  }

  for (SceneFace& face : scene.faces) {
    face.followed = std::ranges::count(faces_at_points_, face.id) + std::ranges::count(named_.faces, face.id) > 0;
  }
  for (const PatchTracker& patch : patches_) {
    const cv::Rect2f box = patch.box();
    scene.followed.emplace_back(box.x / scale.x, box.y / scale.y, box.width / scale.x, box.height / scale.y);
  }
}

}  // namespace fovea
