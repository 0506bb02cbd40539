// The boxes that HEIC, AVIF and JPEG XL files are made of.
#pragma once

#include <vector>

#include "src/media/still/bytes.h"

namespace fovea {

struct StillBox {
  std::string_view name, content;
};

inline std::vector<StillBox> StillBoxesIn(std::string_view bytes) {
  constexpr size_t kMaxBoxes = 1 << 16;
  std::vector<StillBox> boxes;
  while (bytes.size() >= 8 && boxes.size() < kMaxBoxes) {
    const size_t stated = BigEndianAt(bytes, 0, 4), header = stated == 1 ? 16 : 8;
    const size_t size = stated == 0 ? bytes.size() : stated == 1 ? BigEndianAt(bytes, 12, 4) : stated;
    if (size < header) break;
    boxes.push_back({bytes.substr(4, 4), Slice(bytes, header, size - header)});
    bytes = Slice(bytes, size);
  }
  return boxes;
}

}  // namespace fovea
