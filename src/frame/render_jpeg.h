#pragma once

#include <optional>

#include "fovea/frame/picture.h"

namespace fovea {

// Render() for a photograph that keeps its size, which is where converting costs most. Nothing for other pictures.
std::optional<cv::Mat3b> RenderWholeJpeg(const Picture& picture, cv::Size size);

}  // namespace fovea
