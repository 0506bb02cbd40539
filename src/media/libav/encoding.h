// The steps that every encoder takes.
#pragma once

#include <span>
#include <vector>

#include <absl/status/statusor.h>
#include <opencv2/core/mat.hpp>

#include "src/media/libav/libav.h"

namespace fovea {

using Packets = std::vector<Owned<AVPacket>>;

// Not yet opened.
absl::StatusOr<Owned<AVCodecContext>> NewEncoder(const char* name);

// A frame that shares the planes' memory. They must own it, or `owner` must.
Owned<AVFrame> WrapPlanes(std::span<const cv::Mat> planes, AVPixelFormat format, std::shared_ptr<const void> owner);

// Encodes a frame, or with null what is held back, and appends the packets that are ready.
absl::Status Encode(AVCodecContext& encoder, const AVFrame* frame, Packets& packets);

}  // namespace fovea
