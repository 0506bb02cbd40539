#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <opencv2/core/types.hpp>

namespace fovea {

struct StillFile {
  std::string bytes;
  cv::Size size;  // As displayed, if its header is right.
};

// Reads a regular file of at most `max_bytes`, without decoding it, if it plainly holds one still and no animation or
// video. Where DecodeStill() takes the bytes, it gives the picture that MediaReader would.
std::optional<StillFile> ReadStillFile(const std::string& path, int64_t max_bytes);

}  // namespace fovea
