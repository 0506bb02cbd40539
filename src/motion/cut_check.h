#pragma once

#include <opencv2/core/mat.hpp>

namespace fovea {

// Whether one View::k88 predicts the next as poorly as across a hard cut, inside any black bars and with motion and
// exposure compensated. Wild motion can do that too, so it only settles doubtful or sudden changes.
bool LooksLikeCut(const cv::Mat1b& previous, const cv::Mat1b& current);

}  // namespace fovea
