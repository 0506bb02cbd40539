// Which stimuli an EyeLink trial presented, when and where, from the messages of Data Viewer's protocol.
#pragma once

#include "src/table/eyelink/asc_file.h"

namespace fovea {

struct AscFrame {
  double time = 0;
  double number = 0;
};

struct AscPresentation {
  std::string name;  // Empty if nothing names the stimulus.
  double start = 0;
  double end = 0;
  GazeSpace space = GazeSpace::kScreenPixels;  // A position on the screen is (position - origin) / size in this space.
  double origin_x = 0, origin_y = 0;
  double width = 1, height = 1;
  std::vector<AscFrame> frames;  // Of a video that marked them.
};

// By the trial variable `variable` if one is given. Else by the messages VFRAME or IMGLOAD, or by a variable or a
// message that names a file.
std::vector<AscPresentation> PresentationsOf(const AscTrial& trial, const std::string& variable,
                                             std::optional<ScreenSize> screen);

// The value of the first of `names` that the trial sets with TRIAL_VAR. TRIALID counts as one. Empty if it sets none.
std::string TrialVariable(const AscTrial& trial, std::span<const std::string> names);

}  // namespace fovea
