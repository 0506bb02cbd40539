#pragma once

#include "src/media/compose/composition.h"
#include "src/media/libav/libav.h"

namespace fovea {

// Draws the panes of a frame of planar YUV, upright and in 4:2:0. The result keeps its depth, colours and side data.
// `size` is even, and `siting` tells where its colour samples are to lie.
Owned<AVFrame> ComposeFrame(const AVFrame& frame, const Geometry& geometry, const Composition& shown, cv::Size size,
                            AVChromaLocation siting);

}  // namespace fovea
