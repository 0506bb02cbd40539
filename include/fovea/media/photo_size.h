#pragma once

#include <optional>
#include <string>

#include <opencv2/core/types.hpp>

namespace fovea {

// The display size that the header of a JPEG file claims. Nothing for any other input, or a very long header.
std::optional<cv::Size> PeekAtPhotoSize(const std::string& path);

}  // namespace fovea
