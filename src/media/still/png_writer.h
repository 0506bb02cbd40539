// Writing 8-bit PNGs, which hold the pixels and no metadata.
#pragma once

#include <functional>
#include <string>

#include <opencv2/core/mat.hpp>

#include "src/base/pending_file.h"

namespace fovea {

// Gives these rows of the picture, in RGB or RGBA. Each is asked for once, from the top down, but not always on one
// thread.
using RowSource = std::function<cv::Mat(cv::Range)>;

// Never holds the whole of the picture, or of the file.
absl::Status WritePng(cv::Size size, const RowSource& rows, const ByteSink& append, bool alpha = false);

// From BGR or BGRA.
absl::Status WritePng(const cv::Mat& pixels, const ByteSink& append);

// The bytes of a PNG file.
absl::StatusOr<std::string> EncodePng(const cv::Mat3b& bgr);

}  // namespace fovea
