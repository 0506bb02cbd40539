#pragma once

#include <string_view>

namespace fovea {

// Spreadsheets show a cell that starts with this as text.
inline constexpr char kTextGuard = '\'';

inline bool LooksLikeFormula(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

}  // namespace fovea
