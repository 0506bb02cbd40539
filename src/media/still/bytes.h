// Looking into a file's bytes. Whatever lies past their end is empty, or zero.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string_view>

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

}  // namespace fovea
