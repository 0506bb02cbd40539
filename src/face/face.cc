#include "fovea/face/face.h"

#include <algorithm>
#include <cmath>

#include "src/face/face_geometry.h"
#include "src/frame/tiled_image.h"

namespace fovea {
namespace {

template <typename Visit>
void ForEachCell(const cv::Rect2f& box, Visit visit) {
  constexpr float kCellPixels = 256;
  constexpr float kLastCell = 63;  // Whatever lies beyond the outer cells belongs to them.
  const auto cell = [](float at) { return static_cast<int>(std::fmin(std::fmax(at / kCellPixels, 0.F), kLastCell)); };
  for (int y = cell(box.y); y <= cell(box.br().y); ++y) {
    for (int x = cell(box.x); x <= cell(box.br().x); ++x) visit(std::pair(y, x));
  }
}

}  // namespace

std::vector<Face> FaceDetector::DetectInTiles(const TiledImage& tiles, const FaceSearch& search) const {
  return Detect(tiles.Whole(), search);
}

Face MoveFace(const Face& face, cv::Point2f scale, cv::Point2f corner) {
  const auto move = [&](cv::Point2f point) {
    return corner + cv::Point2f((point.x + 0.5F) * scale.x - 0.5F, (point.y + 0.5F) * scale.y - 0.5F);
  };
  const cv::Rect2f& box = face.box;
  return {.box = {corner.x + box.x * scale.x, corner.y + box.y * scale.y, box.width * scale.x, box.height * scale.y},
          .score = face.score,
          .left_eye = move(face.left_eye),
          .right_eye = move(face.right_eye),
          .mouth = move(face.mouth)};
}

float BoxOverlap(const cv::Rect2f& a, const cv::Rect2f& b) {
  const float shared = (a & b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

std::vector<Face> SuppressOverlaps(std::vector<Face> faces, const Suppression& limits) {
  std::ranges::stable_sort(faces, std::greater(), &Face::score);
  std::vector<Face> kept;
  BoxIndex index;
  for (const Face& face : faces) {
    const auto hides = [&](size_t better) {
      const cv::Rect2f& box = kept[better].box;
      return BoxOverlap(box, face.box) > limits.max_overlap ||
             (box & face.box).area() > limits.max_inside * std::min(box.area(), face.box.area());
    };
    if (std::ranges::any_of(index.Near(face.box), hides)) continue;
    index.Add(face.box, kept.size());
    kept.push_back(face);
  }
  return kept;
}

void BoxIndex::Add(const cv::Rect2f& box, size_t id) {
  ForEachCell(box, [&](std::pair<int, int> cell) { cells_[cell].push_back(id); });
}

std::vector<size_t> BoxIndex::Near(const cv::Rect2f& box) const {
  std::vector<size_t> ids;
  ForEachCell(box, [&](std::pair<int, int> cell) {
    const auto found = cells_.find(cell);
    if (found != cells_.end()) ids.insert(ids.end(), found->second.begin(), found->second.end());
  });
  return ids;
}

}  // namespace fovea
