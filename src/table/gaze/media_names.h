#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "src/table/csv/header.h"

namespace fovea {

// Whether a cell or a message ends like the name of a video or a still.
inline bool EndsLikeMediaFile(std::string_view text) {
  constexpr std::array kEndings = {"mp4", "mov",  "avi", "mkv", "webm", "wmv", "xvd",  "mpg", "m4v",
                                   "jpg", "jpeg", "png", "bmp", "gif",  "tif", "tiff", "webp"};
  return std::ranges::count(kEndings, NameKey(text.substr(std::min(text.rfind('.'), text.size())))) > 0;
}

}  // namespace fovea
