#include "fovea/table/csv_writer.h"

#include <csv.h>

#include <array>
#include <charconv>
#include <cmath>

#include "src/table/formula.h"

namespace fovea {

CsvRow& CsvRow::Text(std::string_view text) {
  std::string cell(text);
  if (LooksLikeFormula(text)) cell.insert(cell.begin(), kTextGuard);
  // Spreadsheets in many countries split at semicolons and tabs too.
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos && !cell.starts_with(' ') && !cell.ends_with(' ')) {
    return Add(cell);
  }
  std::string quoted(2 * cell.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
  return Add(quoted);
}

CsvRow& CsvRow::Number(std::optional<double> value, int decimals) {
  if (!value || !std::isfinite(*value)) return Add("");
  std::array<char, 400> digits;  // The largest double has 309.
  const char* const end = std::to_chars(digits.begin(), digits.end(), *value, std::chars_format::fixed, decimals).ptr;
  const std::string_view cell(digits.data(), end);
  const bool negative_zero = cell.starts_with('-') && cell.find_first_not_of("-0.") == std::string::npos;
  return Add(negative_zero ? cell.substr(1) : cell);
}

CsvRow& CsvRow::Integer(std::optional<int64_t> value) { return Add(value ? std::to_string(*value) : ""); }

std::string CsvRow::Line() const { return count_ == 1 && cells_.empty() ? "\"\"\n" : cells_ + '\n'; }

CsvRow& CsvRow::Add(std::string_view cell) {
  if (count_++ > 0) cells_ += ',';
  cells_ += cell;
  return *this;
}

}  // namespace fovea
