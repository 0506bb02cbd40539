// Writing a PNG without ever holding the whole of it, or of its picture.
#pragma once

#include <functional>
#include <string_view>

#include <absl/status/status.h>
#include <opencv2/core/mat.hpp>

namespace fovea {

// Gives these rows of the picture, in RGB. Each row is asked for once, but several threads may ask at a time.
using RowSource = std::function<cv::Mat3b(cv::Range)>;

// `append` gets the file's bytes in their order, from one thread at a time.
absl::Status WritePng(cv::Size size, const RowSource& rows,
                      const std::function<absl::Status(std::string_view)>& append);

}  // namespace fovea
