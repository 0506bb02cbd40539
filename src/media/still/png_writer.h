// Writing 8-bit RGB PNGs, which hold the pixels and no metadata.
#pragma once

#include <functional>
#include <string>

#include <opencv2/core/mat.hpp>

#include "src/base/pending_file.h"

namespace fovea {

// Gives these rows of the picture, in RGB. Each row is asked for once, from the top down, but not always on one thread.
using RowSource = std::function<cv::Mat3b(cv::Range)>;

// Never holds the whole of the picture, or of the file.
absl::Status WritePng(cv::Size size, const RowSource& rows, const ByteSink& append);

// The bytes of a PNG file.
absl::StatusOr<std::string> EncodePng(const cv::Mat3b& bgr);

}  // namespace fovea
