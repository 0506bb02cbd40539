#include "src/table/csv/header.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "src/table/csv/number.h"
#include "src/table/csv/row_parser.h"
#include "src/table/unit.h"

namespace fovea {
namespace {

constexpr int kMaxTitleRows = 100;
constexpr size_t kStepBytes = 4096;

// Excel's way to name the separator is a first line such as "sep=;".
std::string SeparatorsToTry(std::string_view text) {
  constexpr std::string_view kHint = "sep=";
  if (text.starts_with(kHint) && text.size() > kHint.size()) return {text[kHint.size()]};
  return ",\t;| ";
}

// Splitting at spaces also cuts titles and names such as "Gaze X" into words.
bool IsProse(std::span<const std::string_view> words, int matches) {
  const auto has_separator = [](std::string_view word) { return word.find_first_of(",\t;|") != word.npos; };
  return matches < 2 || std::ranges::any_of(words, has_separator);
}

// No cell is a number, and a fair share are units. The others describe columns that have none: "id", "0/1", "-".
bool IsRowOfUnits(std::span<const std::string_view> cells) {
  int units = 0;
  int others = 0;
  bool all_dashes = true;
  for (const std::string_view cell : cells) {
    const NumberReadings number = ReadNumber(cell);
    if (number.with_point || number.with_comma) return false;
    all_dashes &= cell.empty() || cell == "-";
    if (UnitNamed(cell).quantity != Quantity::kUnstated || (cell.starts_with('[') && cell.ends_with(']'))) {
      ++units;
    } else if (!IsMissingValue(cell)) {
      ++others;
    }
  }
  return all_dashes || units >= 2 || (units == 1 && others == 0);
}

}  // namespace

Header FindHeader(std::string_view text, std::span<const std::string> expected) {
  std::set<std::string> keys;
  for (const std::string& name : expected) keys.insert(NameKey(name));
  keys.erase("");
  const auto is_expected = [&](std::string_view cell) {
    return keys.contains(NameKey(cell)) || keys.contains(NameKey(WithoutUnit(cell)));
  };

  Header best;
  std::pair<int, size_t> best_rank;
  for (const char separator : SeparatorsToTry(text)) {
    if (separator == ' ' && best_rank.first >= 2) break;
    RowParser parser(separator);
    std::string_view rest = text;
    bool ended = false;
    bool under_best = false;
    for (int rows = 0; rows <= kMaxTitleRows && !ended;) {
      const std::string_view step = rest.substr(0, kStepBytes);
      rest.remove_prefix(step.size());
      ended = !parser.Feed(step).ok() || step.empty();
      for (; rows <= kMaxTitleRows && parser.Next(); ++rows) {
        const auto cells = parser.cells();
        if (std::exchange(under_best, false) && IsRowOfUnits(cells)) {
          best.units.assign(cells.begin(), cells.end());
          continue;
        }
        const int matches = static_cast<int>(std::ranges::count_if(cells, is_expected));
        const std::pair rank(matches, cells.size());
        if (rank <= best_rank || (separator == ' ' && IsProse(cells, matches))) continue;
        best_rank = rank;
        under_best = true;
        best = {separator, parser.line(), {cells.begin(), cells.end()}};
      }
    }
  }
  return best;
}

std::string NameKey(std::string_view name) {
  // Files that were joined keep their byte-order marks.
  constexpr std::string_view kInvisible[] = {"\xEF\xBB\xBF", "\xC2\xA0", "\xE2\x80\x8B"};
  std::string key;
  for (const unsigned char c : name) {
    if (c >= 0x80 || std::isalnum(c) != 0) key += static_cast<char>(std::tolower(c));
    for (const std::string_view invisible : kInvisible) {
      if (key.ends_with(invisible)) key.resize(key.size() - invisible.size());
    }
  }
  return key;
}

std::string_view WithoutUnit(std::string_view name) {
  return name.ends_with(']') || name.ends_with(')') ? name.substr(0, name.find_last_of("[(")) : name;
}

}  // namespace fovea
