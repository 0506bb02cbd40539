// Lines of text in a picture. They are found, not read.
#pragma once

#include <cstdint>

#include <opencv2/core/types.hpp>

namespace fovea {

struct TextLine {
  uint32_t id = 0;  // From 1. It lasts while the line is shown, and is never given to another line of the stream.
  cv::Rect2f box;   // Around the line's ink, in pixels from the picture's top-left corner. It lies within the picture.
  float score = 0;  // 0 to 1.
};

}  // namespace fovea
