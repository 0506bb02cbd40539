// From where people will look to how finely each part of a picture is quantised.
#pragma once

#include <deque>
#include <optional>

#include "fovea/frame/map.h"
#include "src/media/write/transcoder.h"

namespace fovea {

// What the analysis found in one frame.
struct FrameAttention {
  Timestamp time{};
  cv::Size display_size;
  cv::Rect window;
  Map density;  // Over the whole picture.
  bool starts_shot = false;
};

// Smooths the densities over time, within each shot, and turns them into offsets to the quantiser.
class EmphasisPlanner {
 public:
  // `strength` scales the offsets. Unless it may `look_ahead`, each plan is ready as soon as its frame is added.
  EmphasisPlanner(double strength, bool look_ahead) : strength_(strength), look_ahead_(look_ahead) {}

  void Add(FrameAttention frame);
  void End() { ended_ = true; }

  // The frames' plans in order. Nothing while the next one waits for later frames.
  std::optional<FrameRoi> Take();

 private:
  bool InReach(size_t other) const;
  Map SmoothedDensity() const;

  const double strength_;
  const bool look_ahead_;
  std::deque<FrameAttention> frames_;
  size_t next_ = 0;  // The frame whose plan comes next. Those before it are of its shot.
  bool ended_ = false;
};

}  // namespace fovea
