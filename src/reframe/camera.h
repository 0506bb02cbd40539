#pragma once

#include <deque>
#include <span>

#include "src/reframe/framing.h"
#include "src/reframe/objective.h"

namespace fovea::reframe {

// The window's spline at a time, in ticks, needs the places from one tick before it to two after it.
inline int64_t FirstTickFor(double tick) { return static_cast<int64_t>(std::floor(tick)) - 1; }
inline int64_t LastTickFor(double tick) { return FirstTickFor(tick) + 3; }

// A virtual camera: a window that slides over the picture, and fills one place in the output. Its operator knows what
// is coming, so it stands still unless a move pays, and then eases in and out.
class Camera {
 public:
  // `area` is the picture inside its bars.
  Camera(const Framing& framing, const cv::Rect2d& output, const cv::Rect& area, const Remit& remit, Brief brief = {});

  const Framing& framing() const { return framing_; }
  const cv::Rect2d& output() const { return output_; }
  const std::vector<uint32_t>& people() const { return brief_.people; }

  Viewport ViewportAt(double place) const;
  std::vector<float> ScorePlaces(const Moment& moment, const Remit& remit) const;

  // Before Operate(): it starts at rest, centred where this window is.
  void StartFrom(const cv::Rect& window, int64_t first_tick);
  // Plans its path through the moments, a tick apart. What it has been held to stays.
  void Operate(std::span<const Moment> moments, int64_t first_tick, const Remit& remit);
  // Holds it to its path for the frames up to this one's tick, and forgets the rest.
  void Commit(double tick);

  int PlaceOnTick(int64_t tick) const;
  double PlaceAt(double tick) const;

 private:
  Framing framing_;
  cv::Rect2d output_;
  Brief brief_;
  float zoom_;
  cv::Rect2f clear_;        // In shares of the window.
  std::deque<int> path_;    // Its places, a tick apart. They are the control points of a spline.
  int64_t path_begin_ = 0;  // The tick of the first.
};

}  // namespace fovea::reframe
