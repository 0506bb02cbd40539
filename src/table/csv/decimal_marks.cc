#include "src/table/csv/decimal_marks.h"

#include <algorithm>

#include "src/table/csv/number.h"
#include "src/table/csv/row_parser.h"

namespace fovea {
namespace {

struct Proof {
  bool point = false;
  bool comma = false;

  void Add(const NumberReadings& readings) {
    point |= readings.with_point && !readings.with_comma;
    comma |= readings.with_comma && !readings.with_point;
  }
  char MarkOr(char otherwise) const {
    if (point != comma) return point ? '.' : ',';
    return point ? '\0' : otherwise;
  }
};

}  // namespace

std::vector<char> FindDecimalMarks(std::string_view text, const Header& header) {
  std::vector<Proof> columns(header.names.size());
  Proof table;
  std::vector<bool> has_commas(columns.size());
  RowParser parser(header.separator);
  parser.Feed(text).IgnoreError();  // Reading the rows reports it.
  while (parser.Next()) {
    if (parser.line() <= header.line) continue;
    for (size_t i = 0; i < std::min(columns.size(), parser.cells().size()); ++i) {
      const std::string_view cell = parser.cells()[i];
      const NumberReadings readings = ReadNumber(cell);
      columns[i].Add(readings);
      table.Add(readings);
      if (cell.find(',') != std::string_view::npos) has_commas[i] = true;
    }
  }
  std::vector<char> marks;
  for (size_t i = 0; i < columns.size(); ++i) {
    // Where commas separate cells, 1.234 is a decimal unless proved otherwise. A quoted "1,234" stays in doubt.
    const char usual = header.separator == ',' && !has_commas[i] ? '.' : '\0';
    marks.push_back(columns[i].MarkOr(table.MarkOr(usual)));
  }
  return marks;
}

}  // namespace fovea
