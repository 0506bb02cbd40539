#pragma once

#include <optional>
#include <string_view>

#include "src/media/still/bytes.h"
#include "src/media/still/formats.h"

namespace fovea {

// The content of a PNG's first chunk of this name.
inline std::optional<std::string_view> FindPngChunk(std::string_view png, std::string_view name) {
  constexpr size_t kChunkFrame = 12;  // Length and name before the data, a checksum after it.
  for (size_t at = kPngSignature.size(); at + kChunkFrame <= png.size();) {
    const size_t length = BigEndianAt(png, at, 4);
    if (HasAt(png, at + 4, name)) return png.substr(at + 8, length);
    if (HasAt(png, at + 4, "IEND")) break;
    at += kChunkFrame + length;
  }
  return std::nullopt;
}

}  // namespace fovea
