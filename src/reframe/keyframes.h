#pragma once

#include <span>

#include "fovea/reframe/edit_plan.h"

namespace fovea::reframe {

// A few keyframes whose smooth easing stays within about a hundredth of the window's size of these rectangles, one for
// each frame, and rests where they do.
std::vector<Keyframe> FitKeyframes(std::span<const cv::Rect2f> sources, int first_frame);

}  // namespace fovea::reframe
