#include "src/render/reframe/follow_check.h"

#include <algorithm>

#include "fovea/base/status.h"

namespace fovea {

void FollowCheck::Add(const CropScene& scene) {
  size_ = scene.display_size;
  seconds_ = scene.seconds;
  std::erase_if(missing_, [&](const Subject& subject) {
    const auto* at = std::get_if<PointAtTime>(&subject);
    const bool face_is_marked = std::ranges::any_of(scene.faces, [&](const SceneFace& face) {
      return face.followed && (at != nullptr || face.id == std::get<uint32_t>(subject));
    });
    if (at == nullptr) return face_is_marked;
    const bool has_come = scene.seconds >= at->seconds && cv::Rect2f({}, cv::Size2f(size_)).contains(at->point);
    return has_come && (face_is_marked || !scene.followed.empty());
  });
}

absl::Status FollowCheck::Finish() const {
  if (missing_.empty()) return absl::OkStatus();
  if (const auto* at = std::get_if<PointAtTime>(&missing_.front())) {
    return NotFound("SceneOptions::follow finds nothing at {},{} at {} s; give a point within {}x{}, up to {:.3f} s",
                    at->point.x, at->point.y, at->seconds, size_.width, size_.height,
                    std::floor(seconds_ * 1000) / 1000);
  }
  return NotFound("SceneOptions::follow names face {}, which never appears; the analysis of faces lists the ids",
                  std::get<uint32_t>(missing_.front()));
}

}  // namespace fovea
