#pragma once

#include <csv.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

namespace fovea {

inline constexpr size_t kMaxRowBytes = 1 << 20;

// Splits text into rows of cells. Cells lose their surrounding spaces, rows lose the empty cells at their end, and
// empty rows are dropped. With a space as the separator, a run of spaces counts as one.
class RowParser {
 public:
  explicit RowParser(char separator);
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser();

  // Takes the next piece of text; an empty one marks the end. Call it only once Next() has returned false.
  absl::Status Feed(std::string_view text);

  // Moves to the next row that the text so far completes.
  bool Next();
  std::span<const std::string_view> cells() const { return cells_; }
  int64_t line() const { return rows_[next_row_ - 1].line; }

 private:
  struct Row {
    size_t cells_end;  // In `cell_ends_`.
    int64_t line;
  };

  void DropCompleteRows();
  void EndCell(std::string_view cell);
  void EndRow(int terminator);
  size_t CompleteCells() const { return rows_.empty() ? 0 : rows_.back().cells_end; }
  size_t CellStart(size_t cell) const { return cell == 0 ? 0 : cell_ends_[cell - 1]; }

  csv_parser parser_{};
  std::string text_;  // The cells, end to end.
  std::vector<size_t> cell_ends_;
  std::vector<Row> rows_;
  size_t next_row_ = 0;
  std::vector<std::string_view> cells_;
  int64_t line_ = 1;  // Of the row under way.
  int64_t quoted_breaks_ = 0;
  bool after_return_ = false;
};

}  // namespace fovea
