// What there is to show in a moment, and what each thing is worth.
#pragma once

#include <vector>

#include "src/reframe/remit.h"
#include "src/reframe/scene.h"

namespace fovea::reframe {

// A density that gives the gaze within any rectangle at once.
class GazeField {
 public:
  GazeField() = default;
  GazeField(const Map& density, cv::Size picture);

  float Within(const cv::Rect2f& box) const;

 private:
  float Before(float x, float y) const;

  cv::Mat1f sums_;  // Empty if there is no gaze.
  cv::Point2f cells_a_pixel_;
};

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
  std::vector<Head> heads;
  std::vector<Words> lines;
  std::vector<Thing> figures;  // Nearly whole is enough.
  std::vector<Thing> targets;  // Balls, their bounces, and what the user follows. They may be sliced.
  Thing page;                  // A slide. It has no worth if there is none.
};

// The scene's lines have their roles. `density` replaces its own, and `area` is the picture inside its bars.
Moment Weigh(const CropScene& scene, Map density, const cv::Rect& area, const Remit& remit);

float GazeOn(const SceneFace& face, const GazeField& gaze);

// Whether a face's panel is a small picture within the picture, and not a part of a split screen.
bool IsInset(const cv::Rect2f& panel, const cv::Rect& area);

}  // namespace fovea::reframe
