#pragma once

#include <algorithm>

#include "fovea/reframe/edit_plan.h"

namespace fovea {

// What a director may do, and how far ahead it looks.
struct Remit {
  static constexpr size_t kCropHeldFrames = 360;

  DirectorOptions options;
  // One window of one size, with even coordinates, that never jumps within a shot.
  bool is_crop = false;
  bool is_still = false;
  size_t most_held_frames = 1800;
  double most_held_seconds = 60;

  // The aspect must pass CheckAspect().
  static Remit OfCrop(double aspect) {
    return {.options = {.aspect = aspect, .layouts = {Layout::kWindow}},
            .is_crop = true,
            .most_held_frames = kCropHeldFrames,
            .most_held_seconds = 20};
  }

  bool Allows(Layout layout) const { return std::ranges::count(options.layouts, layout) > 0; }

  // The part of the output that no button covers, in shares of it.
  cv::Rect2d SafeArea() const {
    const auto& [top, right, bottom, left] = options.margins;
    return {left, top, 1 - left - right, 1 - top - bottom};
  }
};

}  // namespace fovea
