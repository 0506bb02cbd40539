#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fovea {

// Spreadsheets show a cell that starts with this as text.
inline constexpr char kTextGuard = '\'';

inline bool LooksLikeFormula(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

// Builds one line of CSV, cell by cell: `CsvRow().Text(name).Number(score, 4).Line()`.
class CsvRow {
 public:
  // Text that a spreadsheet would run as a formula (=, +, - or @ first) gets a leading apostrophe, which TableReader
  // takes off again.
  CsvRow& Text(std::string_view text);

  // With a point and this many decimals. Nothing, NaN and infinity leave the cell empty.
  CsvRow& Number(std::optional<double> value, int decimals);
  CsvRow& Integer(std::optional<int64_t> value);

  // Ends with a line feed.
  std::string Line() const;

 private:
  CsvRow& Add(std::string_view cell);

  std::string cells_;
  int count_ = 0;
};

}  // namespace fovea
