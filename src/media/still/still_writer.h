#pragma once

#include <opencv2/core/mat.hpp>

#include "fovea/media/still_options.h"
#include "src/base/pending_file.h"

namespace fovea {

// Writes the pixels, which are BGR or BGRA, and no metadata. A JPEG takes only BGR.
absl::Status WriteStill(const cv::Mat& pixels, const StillOptions& options, const ByteSink& append);

}  // namespace fovea
