#include "src/table/csv/csv_writer.h"

#include <csv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

namespace fovea {
namespace {

// As printf has it, but never "-0.0". Most numbers take the way through an integer, which is several times as fast.
std::string_view WithDecimals(double value, int decimals, std::span<char> room) {
  char* const end = room.data() + room.size();
  double scaled = std::abs(value);
  for (int i = 0; i < decimals; ++i) scaled *= 10;
  const auto rounded = static_cast<uint64_t>(std::llround(std::min(scaled, 1e11)));
  const bool rounds_surely = std::abs(scaled - static_cast<double>(rounded)) < 0.499;
  if (!rounds_surely) {
    const std::string_view exact(room.data(),
                                 std::to_chars(room.data(), end, value, std::chars_format::fixed, decimals).ptr);
    return exact.starts_with('-') && exact.find_first_not_of("-0.") == std::string::npos ? exact.substr(1) : exact;
  }
  char* start = end;
  int place = 0;
  for (uint64_t left = rounded; left > 0 || place <= decimals; left /= 10) {
    *--start = static_cast<char>('0' + left % 10);
    if (++place == decimals) *--start = '.';
  }
  if (value < 0 && rounded > 0) *--start = '-';
  return {start, end};
}

}  // namespace

CsvRow& CsvRow::Text(std::string_view text) {
  std::string cell(text);
  if (LooksLikeFormula(text)) cell.insert(cell.begin(), kTextGuard);
  // Spreadsheets in many countries split at semicolons and tabs too.
  const auto is_special = [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  };
  if (std::ranges::none_of(cell, is_special) && !cell.starts_with(' ') && !cell.ends_with(' ')) {
    return Add(cell);
  }
  std::string quoted(2 * cell.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
  return Add(quoted);
}

CsvRow& CsvRow::Number(std::optional<double> value, int decimals) {
  if (!value || !std::isfinite(*value)) return Add("");
  std::array<char, 400> room;  // The largest double has 309 digits.
  return Add(WithDecimals(*value, decimals, room));
}

CsvRow& CsvRow::Integer(std::optional<int64_t> value) { return Add(value ? std::to_string(*value) : ""); }

std::string CsvRow::Line() const { return count_ == 1 && cells_.empty() ? "\"\"\n" : cells_ + '\n'; }

CsvRow& CsvRow::Add(std::string_view cell) {
  constexpr size_t kUsualLineBytes = 256;
  if (count_++ == 0) {
    cells_.reserve(kUsualLineBytes);
  } else {
    cells_ += ',';
  }
  cells_ += cell;
  return *this;
}

}  // namespace fovea
