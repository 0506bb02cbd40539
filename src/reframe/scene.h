#pragma once

#include <array>
#include <optional>
#include <vector>

#include "fovea/frame/map.h"
#include "src/motion/black_bars.h"

namespace fovea {

struct SceneFace {
  uint32_t id = 0;
  cv::Rect2f box;  // From brow to chin.
  float score = 1;
  float talking = 0;      // A probability.
  float facing = 0;       // From -1 for a profile that looks left to 1 for one that looks right.
  cv::Rect2f panel;       // The part of a split screen, or the inset, that it is in. Empty if there is none.
  bool followed = false;  // The user has named it.

  // The director fills these in.
  float gaze_if_seen = 0;  // While it is hidden: the gaze that it had before and has afterwards.
  float pace = 0;          // How fast it has moved lately, in its own widths a second.
};

enum class TextRole {
  kSign,  // Part of what was filmed.
  kLogo,  // Or a clock, or a score.
  kTicker,
  kCaption,  // Laid over the top or the bottom of the picture.
  kTitle,    // Laid over its middle.
  kSlide,    // The picture is a page of text.
};

struct SceneLine {
  uint32_t id = 0;
  cv::Rect2f box;
  float score = 1;
  float drift = 0;     // How fast it has moved lately, in widths of the picture a second.
  float contrast = 1;  // Between its ink and its ground, from 0 to 1.

  TextRole role = TextRole::kSign;  // The director fills it in.
};

struct SceneBall {
  uint32_t id = 0;
  cv::Rect2f box;
  cv::Rect2f bounce;  // Where it is forecast to bounce soon. Empty if nowhere.
  float speed = 0;    // In widths of the picture a second.
};

// A person, an animal or a vehicle.
struct SceneFigure {
  cv::Rect2f box;
  float score = 1;
  bool is_person = false;
};

// All that the director knows of one frame. Boxes are in pixels of the displayed picture. It takes at most kMaxBytes.
struct CropScene {
  static constexpr size_t kMaxFaces = 24, kMaxLines = 48, kMaxBalls = 4, kMaxFigures = 8, kMaxFollowed = 4;
  static constexpr int kMaxGazeSide = 44;
  static constexpr int64_t kMaxBytes = 6528;

  double seconds = 0;
  cv::Size display_size;
  bool follows_cut = false;    // Or any other break, after which the window may jump.
  float change_seconds = 0;    // With `follows_cut`: how long ago a gradual change began.
  bool in_transition = false;  // A gradual change that has been marked is still going on.
  std::optional<BarDetection> bars;
  int contrast = 255;  // In gray levels, from the darkest part of the picture to the brightest.
  // The square root of the density, scaled to a peak of 255, on a grid over the whole picture. Empty if nothing is
  // salient.
  cv::Mat1b gaze;
  std::vector<SceneFace> faces;

  // Only the analysis "scene" fills the rest.
  std::vector<SceneLine> lines;
  std::vector<SceneBall> balls;
  std::vector<SceneFigure> figures;  // They are looked for a few times a second, and repeated in between.
  std::vector<cv::Rect2f> followed;  // What the user has named, but for faces.
  float sharpness = 0;               // The share of the picture's contrast that lies in its finest detail.
  float plainness = 0;               // The share of the picture that is even, as most of a slide is.
  std::array<uint8_t, 36> colors{};  // The picture in 4 by 3 pixels of Lab.

  // Takes a density of the whole picture, on any grid.
  void SetGaze(const Map& density);
  bool blank() const { return gaze.empty(); }
};

// The density that CropScene::gaze stands for. It sums to 1, and is even if `gaze` is empty.
Map DensityOf(const cv::Mat1b& gaze);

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
