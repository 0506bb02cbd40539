#include "src/table/csv/row_parser.h"

#include <algorithm>

#include "fovea/base/status.h"

namespace fovea {
namespace {

std::string_view Trimmed(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto is_space = [](unsigned char c) { return c <= ' '; };
  while (!cell.empty() && (is_space(cell.front()) || cell.starts_with(kNoBreakSpace))) {
    cell.remove_prefix(is_space(cell.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!cell.empty() && (is_space(cell.back()) || cell.ends_with(kNoBreakSpace))) {
    cell.remove_suffix(is_space(cell.back()) ? 1 : kNoBreakSpace.size());
  }
  return cell;
}

}  // namespace

RowParser::RowParser(char separator) {
  csv_init(&parser_, CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser_, separator);
  csv_set_blk_size(&parser_, 1 << 14);
}

RowParser::~RowParser() { csv_free(&parser_); }

absl::Status RowParser::Feed(std::string_view text) {
  DropCompleteRows();
  if (text_.size() + cell_ends_.size() + parser_.entry_pos > kMaxRowBytes) {
    return ResourceExhausted("line {}: the row is longer than {} bytes; look for a quote that is never closed", line_,
                             kMaxRowBytes);
  }
  const auto end_cell = [](void* cell, size_t size, void* self) {
    static_cast<RowParser*>(self)->EndCell({static_cast<const char*>(cell), size});
  };
  const auto end_row = [](int terminator, void* self) { static_cast<RowParser*>(self)->EndRow(terminator); };
  if (!text.empty()) {
    if (csv_parse(&parser_, text.data(), text.size(), end_cell, end_row, this) == text.size()) return absl::OkStatus();
    return ResourceExhausted("line {}: {}", line_, csv_strerror(csv_error(&parser_)));
  }
  // Strict only here: a stray quote within a cell is harmless, but one left open has swallowed rows.
  csv_set_opts(&parser_, csv_get_opts(&parser_) | CSV_STRICT | CSV_STRICT_FINI);
  if (csv_fini(&parser_, end_cell, end_row, this) == 0) return absl::OkStatus();
  return InvalidArgument("line {}: a quote is never closed; close or remove it", line_);
}

bool RowParser::Next() {
  if (next_row_ == rows_.size()) return false;
  cells_.clear();
  for (size_t cell = next_row_ == 0 ? 0 : rows_[next_row_ - 1].cells_end; cell < rows_[next_row_].cells_end; ++cell) {
    cells_.emplace_back(text_.data() + CellStart(cell), text_.data() + cell_ends_[cell]);
  }
  ++next_row_;
  return true;
}

void RowParser::DropCompleteRows() {
  const size_t bytes = CellStart(CompleteCells());
  text_.erase(0, bytes);
  cell_ends_.erase(cell_ends_.begin(), cell_ends_.begin() + static_cast<ptrdiff_t>(CompleteCells()));
  for (size_t& end : cell_ends_) end -= bytes;
  rows_.clear();
  cells_.clear();
  next_row_ = 0;
}

void RowParser::EndCell(std::string_view cell) {
  after_return_ = false;
  if (cell.data() == nullptr && parser_.delim_char == ' ') return;  // Null: empty and not in quotes.
  quoted_breaks_ += std::ranges::count(cell, '\n');
  text_ += Trimmed(cell);
  cell_ends_.push_back(text_.size());
}

void RowParser::EndRow(int terminator) {
  while (cell_ends_.size() > CompleteCells() && cell_ends_.back() == CellStart(cell_ends_.size() - 1)) {
    cell_ends_.pop_back();
  }
  if (cell_ends_.size() > CompleteCells()) rows_.push_back({cell_ends_.size(), line_});
  if (terminator != '\n' || !after_return_) line_ += 1 + quoted_breaks_;
  quoted_breaks_ = 0;
  after_return_ = terminator == '\r';
}

}  // namespace fovea
