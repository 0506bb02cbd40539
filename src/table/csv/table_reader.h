// Reads tables as people save them. docs/gaze-data.md lists the spellings that are understood.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "fovea/base/limits.h"
#include "src/table/unit.h"

namespace fovea {

struct TableOptions {
  int64_t max_bytes = 2048 * kMebibyte;
  char decimal_mark = 0;  // '.' or ','. With 0, a value such as 1.234 is read as the table's other numbers suggest.
};

// A column of one table. An absent one reads as missing in every row.
struct Column {
  int index = -1;
  explicit operator bool() const { return index >= 0; }
};

// Streams the rows below a header, without empty rows, a row of units and repeats of the header. The first bad row or
// value ends the reading, so check status() after the loop. Messages name the file and the line. Not thread-safe.
//
//   while (table.Next()) points.emplace_back(table.Number(x), table.Number(y));
//   FOVEA_RETURN_IF_ERROR(table.status());
class TableReader {
 public:
  // The header is the line near the top that holds most of the `expected` names; that also settles the separator.
  // ResourceExhausted for a file past the limit, InvalidArgument for one that is empty or not text.
  static absl::StatusOr<TableReader> Open(const std::filesystem::path& file, std::span<const std::string> expected,
                                          const TableOptions& options);
  TableReader(TableReader&&) noexcept;
  ~TableReader();

  // The column with the first of these names that the header has. The closest spelling wins: the exact one, then
  // without regard to letter case, then to spaces and punctuation, then to a unit in brackets. InvalidArgument if two
  // columns match equally.
  absl::StatusOr<Column> Find(std::span<const std::string> names) const;
  absl::StatusOr<Column> Find(const std::string& name) const { return Find({&name, 1}); }

  // As Find(), but an absent column is an error that lists the header and ends with the remedy.
  absl::StatusOr<Column> Require(std::span<const std::string> names, std::string_view remedy) const;

  // InvalidArgument: FILE, line N: `complaint`.
  absl::Status HeaderError(std::string_view complaint) const;

  int columns() const;

  // As the header spells it.
  const std::string& Name(Column column) const;

  // From the row of units under the header, or else from the column's name.
  Unit UnitOf(Column column) const;

  // InvalidArgument if the column has a unit other than pixels.
  absl::Status RequirePixels(Column column) const;

  // The rest of a line above the header that starts with `label`. Empty if there is none.
  std::string_view TitleValue(std::string_view label) const;

  // False at the end, and after an error.
  bool Next();
  const absl::Status& status() const;
  int64_t line() const;  // Where the current row starts, from 1.

  // Without surrounding spaces. Valid until Next().
  std::string_view Text(Column column) const;

  // Finite, or NaN for a missing value ("", ".", NA, NaN and the like) and for a bad one.
  double Number(Column column);

  // As Number(), but a fraction is a bad value.
  double WholeNumber(Column column);
  // As Number(), but true and yes are 1, and false and no are 0, in any letter case.
  double Boolean(Column column);

  // Ends the reading with the error: FILE, line N: COLUMN is "VALUE", `complaint`.
  void Reject(Column column, std::string_view complaint);

 private:
  struct State;
  explicit TableReader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace fovea
