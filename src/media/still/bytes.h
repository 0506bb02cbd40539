// Looking into a file's bytes. Whatever lies past their end is empty, or zero.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <vector>

namespace fovea {

inline std::string_view Slice(std::string_view bytes, size_t offset, size_t length = std::string_view::npos) {
  return bytes.substr(std::min(offset, bytes.size()), length);
}

inline bool HasAt(std::string_view bytes, size_t offset, std::string_view mark) {
  return Slice(bytes, offset).starts_with(mark);
}

inline uint32_t BigEndianAt(std::string_view bytes, size_t offset, size_t length) {
  uint32_t number = 0;
  for (const uint8_t byte : Slice(bytes, offset, length)) number = number << 8 | byte;
  return number;
}

inline uint32_t LittleEndianAt(std::string_view bytes, size_t offset, size_t length) {
  const std::string_view digits = Slice(bytes, offset, length);
  uint32_t number = 0;
  for (size_t i = digits.size(); i > 0; --i) number = number << 8 | static_cast<uint8_t>(digits[i - 1]);
  return number;
}

inline const uint8_t* Unsigned(std::string_view bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }

inline std::string_view AsBytes(const void* start, size_t length) { return {static_cast<const char*>(start), length}; }

// The boxes that HEIC, AVIF and JPEG XL files are made of.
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
