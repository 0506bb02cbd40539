// Turns predicted gaze into quantiser (QP) offsets for the encoder.
#pragma once

#include <deque>
#include <optional>

#include "src/media/write/transcoder.h"
#include "src/render/saliency_source.h"

namespace fovea {

// Smooths the densities over time, within each shot, and turns them into quantiser offsets.
class QpOffsetFilter {
 public:
  // `strength` scales the offsets. Unless it may `look_ahead`, each frame is ready as soon as it is added.
  QpOffsetFilter(double strength, bool look_ahead) : strength_(strength), look_ahead_(look_ahead) {}

  // The frame's window is ignored.
  void Add(FrameSaliency frame, Composition shown);
  void End() { ended_ = true; }

  // The frames in order. Nothing while the next one waits for later frames.
  std::optional<FrameRoi> Take();

 private:
  struct ShownFrame : FrameSaliency {
    Composition shown;
  };

  bool InReach(size_t other) const;
  Map SmoothedDensity() const;

  const double strength_;
  const bool look_ahead_;
  std::deque<ShownFrame> frames_;
  size_t next_ = 0;  // The frame that Take() gives next. Those before it are of its shot.
  bool ended_ = false;
};

}  // namespace fovea
