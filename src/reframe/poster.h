#pragma once

#include "fovea/reframe/edit_plan.h"
#include "src/reframe/scene.h"

namespace fovea {

// Picks the frame that stands for a video: sharp, like many of the others, well framed, and away from shot changes. It
// keeps an even sample of a few hundred frames.
class PosterPicker {
 public:
  // Takes the frames in order.
  void Add(const CropScene& scene);
  void Skip() { ++frames_; }  // One without a picture.

  // `plan` is of the same frames.
  int Pick(const EditPlan& plan) const;

 private:
  struct Candidate {
    int frame;
    double seconds;
    float sharpness;
    float appeal;  // From 0 to 1: its contrast, and a face that looks this way.
    std::array<uint8_t, 36> colors;
    bool is_near_change;
  };

  std::vector<Candidate> candidates_;  // The sharpest of each `stride_` frames.
  int stride_ = 1;
  int frames_ = 0;
  double last_change_ = 0;  // In seconds.
};

}  // namespace fovea
