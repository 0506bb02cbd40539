#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "src/media/read/orientation.h"

namespace fovea {

// EXIF, TIFF and JPEG XL number the eight orientations alike.
inline std::optional<Orientation> OrientationOfExifCode(int64_t code) {
  constexpr std::array<Orientation, 8> kByCode = {
      {{0, false}, {0, true}, {2, false}, {2, true}, {1, true}, {1, false}, {3, true}, {3, false}}};
  if (code < 1 || code > std::ssize(kByCode)) return std::nullopt;
  return kByCode[code - 1];
}

}  // namespace fovea
