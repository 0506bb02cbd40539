#include "src/saliency/face_saliency.h"

#include <algorithm>
#include <cmath>

#include "src/face/learned_faces.h"

namespace fovea::saliency {

Map FaceSaliency(const FrameWindow& window) {
  constexpr float kFaintestFace = 0.1F;
  constexpr float kSigmaOverWidth = 0.35F;
  constexpr float kCellsInPixel = 0.25F;
  Map map = Map::zeros(window.current->size(View::k88));
  for (const Face& found : LearnedFaces().Detect(window.current->Bgr(View::k352), {.min_score = kFaintestFace})) {
    const Face face = MoveFace(found, {kCellsInPixel, kCellsInPixel});
    const cv::Point2f middle = (face.left_eye + face.right_eye + face.mouth) / 3;
    const float sigma = std::max(1.F, kSigmaOverWidth * face.box.width);
    const cv::Point2f reach(4 * sigma, 4 * sigma);
    const cv::Rect near = cv::Rect(middle - reach, middle + reach) & cv::Rect({}, map.size());
    for (int y = near.y; y < near.br().y; ++y) {
      for (int x = near.x; x < near.br().x; ++x) {
        const cv::Point2f away = (cv::Point2f(cv::Point(x, y)) - middle) / sigma;
        map(y, x) = std::max(map(y, x), face.score * std::exp(-0.5F * away.dot(away)));
      }
    }
  }
  return map;
}

}  // namespace fovea::saliency
