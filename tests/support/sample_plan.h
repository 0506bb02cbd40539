#pragma once

#include "fovea/reframe/edit_plan.h"

namespace fovea {

// Sixteen frames of 320x180 at 9:16: a window that pans and zooms, a stack whose lower pane pans, and a fit with two
// captions. tests/fixtures/plans/format-1.plan.json holds the same.
inline EditPlan SamplePlan() {
  const cv::Size size(320, 180);
  const Segment window{
      .frames = {0, 7},
      .last_seconds = 0.28,
      .picture = size,
      .reason = "follows the action",
      .confidence = 0.9,
      .panes = {
          {.keyframes = {{0, {0, 0, 101, 180}}, {4, {100, 0, 101, 180}, Easing::kLinear}, {6, {200, 20, 81, 144}}}}}};
  const Segment stack{.frames = {8, 11},
                      .first_seconds = 0.32,
                      .last_seconds = 0.44,
                      .shot = 1,
                      .picture = size,
                      .layout = Layout::kStack,
                      .reason = "Zoë & \"Al\" <talk>",
                      .confidence = 0.25,
                      .panes = {{.output = {0, 0, 1, 0.5},
                                 .subject = "face 1",
                                 .keyframes = {{8, {10, 10, 135, 120}, Easing::kHold}, {11, {40, 30, 135, 120}}}},
                                {.output = {0, 0.5, 1, 0.5},
                                 .subject = "face 2",
                                 .keyframes = {{8, {150, 40, 135, 120}, Easing::kLinear}, {11, {180, 55, 135, 120}}}}}};
  const auto caption = [](FrameRange frames, int x) {
    return PlannedPane{{0.1, 0.75, 0.8, 0.1}, "caption", {{frames.first, {x, 130, 180, 40}}}, frames};
  };
  const Segment fit{.frames = {12, 15},
                    .first_seconds = 0.48,
                    .last_seconds = 0.6,
                    .shot = 2,
                    .picture = size,
                    .layout = Layout::kFit,
                    .reason = "a slide",
                    .panes = {{.output = {0, 0.34, 1, 0.32}, .keyframes = {{12, {{}, size}}}},
                              caption({13, 13}, 20),
                              caption({14, 15}, 90)}};
  return {.source = {size, 16, 0.64, "0123abcd"}, .segments = {window, stack, fit}, .poster_frame = 9};
}

}  // namespace fovea
