#include "src/gaze/subject_follower.h"

#include <algorithm>

namespace fovea {

void SubjectFollower::Mark(const Frame& frame, bool starts_shot, CropScene& scene) {
  constexpr double kRoundingSeconds = 1e-3;
  const auto pixels = [&] { return frame.Bgr(View::k352); };
  const cv::Size2f picture = scene.display_size, view = frame.size(View::k352);
  const cv::Point2f scale(view.width / picture.width, view.height / picture.height);
  if (starts_shot) patch_.reset();
  if (patch_) patch_->Follow(pixels(), scene.seconds);

  auto& points = named_.points;
  for (; !points.empty() && points.begin()->first <= scene.seconds + kRoundingSeconds; points.erase(points.begin())) {
    const cv::Point2f point = points.begin()->second;
    if (point.x >= picture.width || point.y >= picture.height) continue;
    const auto face = std::ranges::find_if(scene.faces, [&](const SceneFace& one) { return one.box.contains(point); });
    face_at_point_ = face == scene.faces.end() ? 0 : face->id;
    patch_.reset();
    if (face_at_point_ == 0) patch_.emplace(pixels(), cv::Point2f(point.x * scale.x, point.y * scale.y), scene.seconds);
  }

  for (SceneFace& face : scene.faces) {
    face.followed = face.id == face_at_point_ || std::ranges::count(named_.faces, face.id) > 0;
  }
  if (!patch_) return;
  const cv::Rect2f box = patch_->box();
  scene.followed = {box.x / scale.x, box.y / scale.y, box.width / scale.x, box.height / scale.y};
}

}  // namespace fovea
