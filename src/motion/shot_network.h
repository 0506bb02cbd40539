#pragma once

#include <array>

#include "src/motion/shot_cues.h"

namespace fovea::shots {

// What the network says of one frame.
struct Verdict {
  float cut = 0;  // The probability that it is the first after a hard cut.
  float due = 0;  // The probability that a gradual change is over half done, or ended less than 0.1 s ago.
  // The seconds since that change's first frame, and since its last, which are negative until then.
  float since_first = 0, since_last = 0;
};

// A small recurrent network, with one stream's memory. training/shots/model.py defines it.
class Network {
 public:
  static constexpr size_t kFeatures = 96;

  Verdict Step(const Cues& cues);

 private:
  std::array<float, kFeatures> cells_{}, outputs_{};
};

}  // namespace fovea::shots
