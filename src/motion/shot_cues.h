// What the shot network is told of each frame. Any change here needs a new training: see models/shots.md.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "src/motion/shot_thumbnail.h"

namespace fovea::shots {

// A frame is compared with the one before it, and with those about this many seconds old.
inline constexpr std::array kLags = {0.0, 0.12, 0.3, 0.75, 1.8};

// None of them changes when the picture is mirrored, but for the order of the blocks.
struct Cues {
  static constexpr int kOfBlock = 48, kOfPicture = 56;

  std::array<std::array<uint8_t, kOfBlock>, kBlocks> blocks;
  std::array<uint8_t, kOfPicture> picture;
};

// Measures one stream.
class CueMeter {
 public:
  static constexpr size_t kMaxThumbnails = 20;

  // Takes the frames' View::k88 in order, all of one size. The first is compared with itself.
  Cues Measure(const cv::Mat3b& view, double seconds);

  // A straight line across the picture, such as the edge of a wipe or the seam of a slide.
  struct Line {
    float place = 0, step = 0;
  };

 private:
  const Thumbnail& Aged(double lag, double now) const;
  void Remember(Thumbnail thumbnail);

  std::vector<Thumbnail> past_;  // The oldest first. The older they are, the further apart.
  std::array<Line, 4> lines_;
  cv::Point2f shift_;
  float most_contrast_ = 0;
};

}  // namespace fovea::shots
