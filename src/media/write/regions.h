// Telling x264 and x265 where to spend their bits.
#pragma once

#include <opencv2/core/mat.hpp>

#include "src/media/write/picture_encoder.h"

namespace fovea {

// libavcodec skips regions if adaptive quantisation is off, as in the fastest presets. This turns it on there,
// and makes x265 look at a small picture in blocks that can follow them.
void EnableRegions(cv::Size size, EncoderSettings& settings);

// Gives each block of 16 pixels the offset at its centre. `cells` is the part of the grid that `place` shows, in cells.
// x265 needs regions on every frame or on none.
void AttachRegions(const cv::Mat1f& qp_offsets, const cv::Rect2d& cells, const cv::Rect& place, AVCodecID codec,
                   AVFrame& frame);

}  // namespace fovea
