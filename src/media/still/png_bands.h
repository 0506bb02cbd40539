// Writing a PNG without ever holding the whole of it, or of its picture.
#pragma once

#include <functional>
#include <string_view>

#include <absl/status/status.h>
#include <opencv2/core/mat.hpp>

namespace fovea {

// Gives these rows of the picture, in RGB. Each row is asked for once, from the top down, but not always on one thread.
using RowSource = std::function<cv::Mat3b(cv::Range)>;

// Gets the file's bytes in their order.
using ByteSink = std::function<absl::Status(std::string_view)>;

// The file holds the pixels and no metadata.
absl::Status WritePng(cv::Size size, const RowSource& rows, const ByteSink& append);

}  // namespace fovea
