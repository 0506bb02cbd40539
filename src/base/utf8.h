#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string_view>

namespace fovea {

// Removes the first character of `text`, which must not be empty, and returns it. If the text does not start with
// well-formed UTF-8, it removes one byte and returns nothing.
inline std::optional<char32_t> TakeUtf8Character(std::string_view& text) {
  constexpr std::array<char32_t, 5> kSmallestOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  const size_t length = std::countl_one(lead);
  if (length == 0) return lead;
  if (length < 2 || length > 4 || text.size() < length - 1) return std::nullopt;
  char32_t point = lead & (0x7F >> length);
  for (const char byte : text.substr(0, length - 1)) {
    if ((byte & 0xC0) != 0x80) return std::nullopt;
    point = point << 6 | (byte & 0x3F);
  }
  if (point < kSmallestOfLength[length] || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
    return std::nullopt;
  text.remove_prefix(length - 1);
  return point;
}

}  // namespace fovea
