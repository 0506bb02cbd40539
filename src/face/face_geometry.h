#pragma once

#include <map>
#include <utility>
#include <vector>

#include <opencv2/core/types.hpp>

#include "fovea/face/face.h"

namespace fovea {

// A spatial hash, which finds the boxes near a box without looking at all of them.
class BoxIndex {
 public:
  void Add(const cv::Rect2f& box, size_t id);

  // The ids of all boxes that intersect this one, and a few more. An id may be repeated.
  std::vector<size_t> Near(const cv::Rect2f& box) const;

 private:
  std::map<std::pair<int, int>, std::vector<size_t>> cells_;
};

// Interpolates from one face to the other, and keeps the score of the first.
inline Face BlendFaces(const Face& from, const Face& to, float gain) {
  const auto blend = [gain](cv::Point2f a, cv::Point2f b) { return a + (b - a) * gain; };
  return {.box = {blend(from.box.tl(), to.box.tl()), blend(from.box.br(), to.box.br())},
          .score = from.score,
          .left_eye = blend(from.left_eye, to.left_eye),
          .right_eye = blend(from.right_eye, to.right_eye),
          .mouth = blend(from.mouth, to.mouth)};
}

}  // namespace fovea
