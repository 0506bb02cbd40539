// Finding a table's header, and comparing the names in it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fovea {

struct Header {
  char separator = ',';
  int64_t line = 0;
  std::vector<std::string> names;  // Empty if the text has no rows.
  std::vector<std::string> units;  // The row under the names, if it holds units. It may be shorter.
};

// Of the first rows of `text`, split at each likely separator, the one with most of the `expected` names.
Header FindHeader(std::string_view text, std::span<const std::string> expected);

// A name normalised for comparison: "Gaze X [px]" gives "gazexpx".
std::string NameKey(std::string_view name);

// "Gaze X [px]" gives "Gaze X ".
std::string_view WithoutUnit(std::string_view name);

}  // namespace fovea
