#pragma once

#include <string_view>

#include "src/media/compose/composition.h"

namespace fovea {

// The panes of a picture in sRGB: BGR, or BGRA if the picture has transparent parts and `keep_opacity`. Otherwise those
// are laid over white. `icc_profile` is that of the video that the picture comes from, if it has one.
cv::Mat ComposeStill(const Picture& picture, std::string_view icc_profile, const Composition& shown, cv::Size size,
                     bool keep_opacity);

}  // namespace fovea
