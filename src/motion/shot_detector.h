// Finds the shot changes of one stream, causally: hard cuts, and dissolves, fades, wipes and slides. Flashes, whip pans
// and things that cross the lens are none. models/shots.md describes the method.
#pragma once

#include <deque>
#include <optional>

#include "fovea/frame/frame.h"
#include "src/motion/shot_network.h"

namespace fovea {

// A change's first and last frame, as far as they are known on one frame.
struct ShotSighting {
  bool is_new = false;  // This frame marks the change. Otherwise it corrects the latest one.
  Timestamp first{}, last{};

  bool operator==(const ShotSighting&) const = default;
};

// Turns the network's verdicts into one mark for each change.
class ShotMarker {
 public:
  // Takes the frames in order. Nothing for the first, nor if there is nothing new to say.
  std::optional<ShotSighting> Next(Timestamp time, const shots::Verdict& verdict);

 private:
  ShotSighting Mark(Timestamp time);
  Timestamp FrameNear(double seconds) const;

  std::deque<Timestamp> times_;  // Of the recent frames that no earlier change has claimed.
  std::optional<ShotSighting> latest_;
  double marked_ = 0;
  std::optional<double> last_due_;  // Set while a gradual change is followed.
};

class ShotDetector {
 public:
  static constexpr int64_t kMaxBytes = shots::CueMeter::kMaxThumbnails * shots::Thumbnail::kBytes + (16 << 10);

  // Takes the frames in order, all of one size.
  std::optional<ShotSighting> Next(const Frame& frame);

 private:
  shots::CueMeter meter_;
  shots::Network network_;
  ShotMarker marker_;
  cv::Mat1b previous_;
  double calm_since_ = 0;
};

}  // namespace fovea
