#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fovea/frame/map.h"
#include "src/motion/black_bars.h"

namespace fovea {

// All that a crop needs to know of one frame. It takes at most kMaxBytes.
struct CropScene {
  static constexpr size_t kMaxFaces = 32;
  static constexpr int64_t kMaxBytes = 1536;

  double seconds = 0;
  cv::Size display_size;
  bool follows_cut = false;  // Or any other break, after which the window may jump.
  float change_seconds = 0;  // With `follows_cut`: how long ago a gradual change began.
  std::optional<BarDetection> bars;
  int contrast = 255;  // In gray levels, from the darkest part of the picture to the brightest.
  // The cumulative distribution of the gaze from left to right, and from top to bottom, at evenly spaced lines. Empty
  // if nothing is salient.
  std::vector<float> gaze_across, gaze_down;
  std::vector<cv::Rect2f> faces;  // In pixels of the displayed picture. At most kMaxFaces.

  // Takes a density of the whole picture, on any grid.
  void SetGaze(const Map& density);
  bool blank() const { return gaze_across.empty(); }
};

struct Talker {
  cv::Rect2f face;
  float talking;  // A probability.
};

// People look at whoever talks, but a density is too coarse to see a mouth. This redistributes the gaze among these
// faces: each one's share is weighed by the chance that it talks or that nobody does. Their total and the rest of the
// picture do not change.
void FavourTalkers(std::span<const Talker> talkers, CropScene& scene);

// Follows a picture that comes up out of a blank or faint one. Meanwhile its density and faces are not to be trusted,
// and a jump of the window is hardly seen.
class FadeIn {
 public:
  // Takes the frames in order. True if a fade starts here, after a blank frame or at the start of a shot.
  bool Starts(const CropScene& scene, bool starts_shot);

  // Until the picture is clear, or has stopped getting clearer.
  bool lasts() const { return lasts_; }

 private:
  bool lasts_ = false;
  bool after_blank_ = false;
  int contrast_ = 0;  // When it last rose.
  double last_rise_ = 0;
};

}  // namespace fovea
