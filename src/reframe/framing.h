// The size of a crop's window, and the line along which it slides.
#pragma once

#include <span>

#include <absl/status/status.h>
#include <opencv2/core/types.hpp>

#include "src/motion/black_bars.h"

namespace fovea {

// An aspect is a width over a height.
inline constexpr double kNarrowestAspect = 0.01;
inline constexpr double kWidestAspect = 100;
absl::Status CheckAspect(double aspect);

// The largest even size in `room` that has exactly this aspect. If that gives up over 3% of a side, it is the largest
// even size with the nearest aspect. A side of one pixel stays so.
cv::Size CropSize(cv::Size room, double aspect);

// The largest size in `room` of this aspect, to the nearest pixel.
cv::Size LargestSize(cv::Size2d room, double aspect);

// The part of the picture that lies inside the bars, with an even corner.
cv::Rect InsideBars(cv::Size display_size, const Bars& bars);

// A window fills an area of the picture along one axis, and slides along the other. Its evenly spaced
// positions there are called places, from 0 to places() - 1.
class Framing {
 public:
  // About this many places span the picture, so a speed in places is the same at any resolution.
  static constexpr int kPlacesPerLength = 200;

  // An interval on the axis along which the window slides, in pixels.
  struct Span {
    float start, length;
  };

  Framing(const cv::Rect& area, cv::Size size);

  bool slides_across() const { return slides_across_; }
  int places() const { return places_; }
  double middle() const { return (places_ - 1) / 2.0; }

  Span SpanOf(const cv::Rect2f& box) const { return slides_across_ ? Span{box.x, box.width} : Span{box.y, box.height}; }
  const cv::Rect& area() const { return area_; }
  cv::Size size() const { return size_; }

  cv::Rect2f RectAt(double place) const;
  // With an even corner, so that subsampled chroma is cut where luma is.
  cv::Rect WindowAt(double place) const;
  // Where the window has its centre nearest to that of `window`.
  double PlaceOf(const cv::Rect& window) const;

 private:
  cv::Rect area_;
  cv::Size size_;
  bool slides_across_;
  int places_ = 1;
  double first_ = 0;  // In pixels from the area's edge to the window at place 0.
  double step_ = 1;   // In pixels from place to place.
};

// The bars that a run of frames agrees on. The `current` ones stay for as long as most frames allow them, so that
// neither a dark shot nor a subtitle changes the window's size.
Bars VoteOnBars(std::span<const BarDetection> readings, const Bars& current, cv::Size display_size);

}  // namespace fovea
