// What finds lines of text in one picture.
#pragma once

#include <vector>

#include <opencv2/core/mat.hpp>

#include "fovea/text/text.h"

namespace fovea {

inline constexpr size_t kMaxTextLines = 256;

// Immutable and thread-safe.
class TextDetector {
 public:
  virtual ~TextDetector() = default;

  // At most kMaxTextLines, the best first, in the picture's pixels and without ids. Even at a `min_score` of 0, the
  // weakest candidates are left out.
  virtual std::vector<TextLine> Detect(const cv::Mat1b& picture, float min_score) const = 0;

  // The height in pixels of the smallest line that it finds reliably.
  virtual float smallest_line() const = 0;
  virtual float default_min_score() const = 0;
};

// The share of `box` that lies in `other`.
inline float ShareInside(const cv::Rect2f& box, const cv::Rect2f& other) {
  return box.empty() ? 0 : (box & other).area() / box.area();
}

}  // namespace fovea
