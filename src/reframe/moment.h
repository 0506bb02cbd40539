// What there is to show in a moment, and what each thing is worth.
#pragma once

#include <vector>

#include "src/reframe/gaze_field.h"
#include "src/reframe/remit.h"

namespace fovea::reframe {

// Something that is to be shown whole, or else not at all.
struct Thing {
  cv::Rect2f box;
  float worth = 0;
  float slice_cost = 0;
};

struct Head : Thing {  // Its box has the hair and the ears.
  SceneFace face;
  float wanted_zoom = 1;  // Over a full-height window. Above 1 for a distant one.
};

struct Words : Thing {
  TextRole role = TextRole::kSign;
};

// All its worths add up to 1 with `gaze_worth`, or to 0 if it is blank.
struct Moment {
  float seconds = 0;  // How long it counts for.
  GazeField gaze;
  GazeField gaze_ahead;  // A little later. Centring on it leads a subject that moves.
  float gaze_worth = 0;
  bool has_followed = false;  // Something that the user has named.
  std::vector<Head> heads;
  std::vector<Words> lines;
  std::vector<Thing> figures;  // Nearly whole is enough.
  std::vector<Thing> targets;  // Peaks of gaze, balls, their bounces, and what the user follows.
  Thing page;                  // A slide. It has no worth if there is none.
};

// The scene's lines have their roles. `density` replaces its own, and `area` is the picture inside its bars.
Moment Weigh(const CropScene& scene, Map density, const cv::Rect& area, const Remit& remit);

// Whether a face's panel is a small picture within the picture, and not a part of a split screen.
bool IsInset(const cv::Rect2f& panel, const cv::Rect2f& area);

}  // namespace fovea::reframe
