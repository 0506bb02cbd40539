#pragma once

#include <vector>

#include "fovea/frame/frame.h"

namespace fovea::saliency {

// A person, an animal or a vehicle, or several that touch.
struct Figure {
  cv::Rect2f box;  // In pixels of the displayed picture.
  float chance = 0;
  bool is_person = false;
};

// By the appearance network of the newest `learned`, the largest first. It finds none under a tenth of the picture's
// height.
std::vector<Figure> FindFigures(const Frame& frame);

}  // namespace fovea::saliency
