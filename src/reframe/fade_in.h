#pragma once

#include "src/reframe/scene.h"

namespace fovea {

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
