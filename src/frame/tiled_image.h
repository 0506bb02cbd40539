#pragma once

#include <functional>
#include <optional>

#include "fovea/frame/picture.h"

namespace fovea {

// A picture in the colours of a JPEG, upright and at the size that it holds. Converting the whole of a large one would
// take more memory than the cache has, so it is converted in the parts that are needed. Thread-safe.
class TiledImage {
 public:
  // Nothing for other colours, or if `size` is not that of the upright pixels.
  static std::optional<TiledImage> Of(const Picture& picture, cv::Size size);
  // The same at any size, for which it scales the planes.
  static std::optional<TiledImage> Scaled(const Picture& picture, cv::Size size);

  cv::Size size() const { return upright_.size; }

  // Render() of the whole, or at a quarter of its sides. Rows and columns beyond a multiple of four are then dropped.
  cv::Mat3b Whole() const;
  cv::Mat3b Quartered() const;

  // Into `bgr`, which has the part's size. Its corner must be even. Chroma is not interpolated from beyond the part.
  void Convert(cv::Rect part, cv::Mat3b bgr) const;

  // Exactly these rows of Whole(), but in RGB.
  cv::Mat3b RgbRows(cv::Range rows) const;

 private:
  Picture upright_;
};

// Gives rows of Render() at the display size, but in RGB, which the caller may paint on. Thread-safe.
std::function<cv::Mat3b(cv::Range)> RenderRgbInBands(const Picture& picture);

}  // namespace fovea
