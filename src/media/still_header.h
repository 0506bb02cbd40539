#pragma once

#include <optional>
#include <string_view>

#include <opencv2/core/types.hpp>

namespace fovea {

struct StillHeader {
  cv::Size size;
  size_t length = 0;  // In bytes. Any thumbnail lies within it.
};

// Of a JPEG or a PNG. Nothing if it is unusual or cut short.
std::optional<StillHeader> ReadStillHeader(std::string_view bytes);

}  // namespace fovea
