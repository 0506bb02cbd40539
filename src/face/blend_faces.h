#pragma once

#include "fovea/face/face.h"

namespace fovea {

// `gain` of the way from one face to the other, with the score of the first.
inline Face BlendFaces(const Face& from, const Face& to, float gain) {
  const auto blend = [gain](cv::Point2f a, cv::Point2f b) { return a + (b - a) * gain; };
  return {.box = {blend(from.box.tl(), to.box.tl()), blend(from.box.br(), to.box.br())},
          .score = from.score,
          .left_eye = blend(from.left_eye, to.left_eye),
          .right_eye = blend(from.right_eye, to.right_eye),
          .mouth = blend(from.mouth, to.mouth)};
}

}  // namespace fovea
