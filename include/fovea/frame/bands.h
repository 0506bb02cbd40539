#pragma once

#include <functional>

#include "fovea/frame/picture.h"

namespace fovea {

// Gives rows of Render() at the display size, but in RGB, which the caller may paint on. Several threads may ask at a
// time, but for each row only once. A photograph is converted only as it is asked for, so its rows stay in the cache.
// The picture must outlive the result.
std::function<cv::Mat3b(cv::Range)> RenderRgbInBands(const Picture& picture);

}  // namespace fovea
