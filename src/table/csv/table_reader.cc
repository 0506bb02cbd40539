#include "src/table/csv/table_reader.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include "fovea/base/status.h"
#include "src/table/csv/csv_writer.h"
#include "src/table/csv/header.h"
#include "src/table/csv/number.h"
#include "src/table/csv/row_parser.h"
#include "src/table/csv/text_file.h"

namespace fovea {
namespace {

struct MarkEvidence {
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

// For each column, the decimal mark that the rows in `text` imply: '.', ',' or 0 if they are ambiguous. An ambiguous
// column follows the others, if those agree.
std::vector<char> FindDecimalMarks(std::string_view text, const Header& header) {
  std::vector<MarkEvidence> columns(header.names.size());
  MarkEvidence table;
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
    // Where commas separate cells, 1.234 is a decimal unless shown otherwise. A quoted "1,234" stays ambiguous.
    const char usual = header.separator == ',' && !has_commas[i] ? '.' : '\0';
    marks.push_back(columns[i].MarkOr(table.MarkOr(usual)));
  }
  return marks;
}

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// Short and without control characters, for a message.
std::string Excerpt(std::string_view text, size_t max_bytes) {
  std::string excerpt(text.substr(0, max_bytes));
  std::ranges::replace_if(excerpt, [](unsigned char c) { return c < ' '; }, ' ');
  return text.size() > max_bytes ? excerpt + "..." : excerpt;
}

enum class NameMatch { kExact, kAnyCase, kAnyPunctuation, kAnyUnit };

bool Matches(std::string_view column, const std::string& name, NameMatch match) {
  if (match == NameMatch::kExact) return column == name;
  if (match == NameMatch::kAnyCase) return absl::EqualsIgnoreCase({column.data(), column.size()}, name);
  const std::string key = NameKey(name);
  return !key.empty() && key == NameKey(match == NameMatch::kAnyUnit ? WithoutUnit(column) : column);
}

}  // namespace

struct TableReader::State {
  State(std::string name, TextFile text, std::string start, Header found, char mark)
      : file_name(std::move(name)),
        file(std::move(text)),
        head(std::move(start)),
        header(std::move(found)),
        parser(header.separator),
        given_mark(mark) {}

  void Fail(const absl::Status& error) { status.Update(WithContext(error, file_name)); }

  bool NextRow() {
    while (status.ok() && !parser.Next()) {
      if (ended) return false;
      const absl::StatusOr<std::string> text = std::exchange(started, true) ? file.Read() : head;
      ended = text.ok() && text->empty();
      Fail(text.ok() ? parser.Feed(*text) : text.status());
    }
    return status.ok();
  }

  bool IsData() {
    const auto cells = parser.cells();
    if (parser.line() <= header.line || (cells.size() == 1 && (cells[0].starts_with('#') || cells[0] == "```")))
      return false;
    if (std::exchange(under_header, false) && std::ranges::equal(cells, header.units)) return false;
    if (cells.size() != header.names.size()) return true;
    // Checking for a repeated header is slow. Most rows are ruled out by whether their last cell ends in a digit.
    const auto ends_in_digit = [](std::string_view text) { return text.back() >= '0' && text.back() <= '9'; };
    if (ends_in_digit(cells.back()) != ends_in_digit(header.names.back())) return true;
    under_header = std::ranges::equal(cells, header.names, {}, NameKey, NameKey);
    return !under_header;
  }

  char DecimalMark(Column column) {
    if (given_mark != 0) return given_mark;
    if (decimal_marks.empty()) decimal_marks = FindDecimalMarks(head, header);
    return decimal_marks[column.index];
  }

  const std::string file_name;
  TextFile file;
  const std::string head;  // The start of the text, which decides how the rest is read.
  const Header header;
  RowParser parser;
  const char given_mark;
  std::vector<char> decimal_marks;  // Found when the first value needs them.
  bool under_header = true;         // Or under a repeat of it.
  bool started = false;
  bool ended = false;
  absl::Status status;
};

absl::StatusOr<TableReader> TableReader::Open(const std::filesystem::path& file, std::span<const std::string> expected,
                                              const TableOptions& options) {
  absl::StatusOr<TextFile> text = TextFile::Open(file, options.max_bytes);
  if (!text.ok()) return WithContext(text.status(), file.native());
  std::string head;
  while (head.size() < kMaxRowBytes) {
    const absl::StatusOr<std::string> piece = text->Read();
    if (!piece.ok()) return WithContext(piece.status(), file.native());
    if (piece->empty()) break;
    head += *piece;
  }
  Header header = FindHeader(head, expected);
  if (header.names.empty())
    return InvalidArgument("{}: it has no header and no rows; check what made it", file.native());
  return TableReader(
      std::make_unique<State>(file, *std::move(text), std::move(head), std::move(header), options.decimal_mark));
}

TableReader::TableReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
TableReader::TableReader(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

absl::StatusOr<Column> TableReader::Find(std::span<const std::string> names) const {
  const Header& header = state_->header;
  for (const std::string& name : names) {
    using enum NameMatch;
    for (const NameMatch match : {kExact, kAnyCase, kAnyPunctuation, kAnyUnit}) {
      Column found;
      for (int i = 0; i < std::ssize(header.names); ++i) {
        const std::string_view candidate = header.names[i];
        if (!Matches(candidate, name, match)) continue;
        if (found) {
          return HeaderError(fmt::format(R"(columns {} ("{}") and {} ("{}") both match "{}"; rename one)",
                                         found.index + 1, Name(found), i + 1, candidate, name));
        }
        found = {i};
      }
      if (found) return found;
    }
  }
  return Column{};
}

absl::StatusOr<Column> TableReader::Require(std::span<const std::string> names, std::string_view remedy) const {
  FOVEA_ASSIGN_OR_RETURN(const Column column, Find(names));
  if (column) return column;
  return HeaderError(fmt::format(R"(the header has no column "{}", only: {}; {})", names.front(),
                                 Excerpt(fmt::to_string(fmt::join(state_->header.names, ", ")), 400), remedy));
}

absl::Status TableReader::HeaderError(std::string_view complaint) const {
  return InvalidArgument("{}, line {}: {}", state_->file_name, state_->header.line, complaint);
}

int TableReader::columns() const { return static_cast<int>(state_->header.names.size()); }

const std::string& TableReader::Name(Column column) const { return state_->header.names[column.index]; }

Unit TableReader::UnitOf(Column column) const {
  if (!column) return {};
  const std::vector<std::string>& units = state_->header.units;
  const Unit below = column.index < std::ssize(units) ? UnitNamed(units[column.index]) : Unit();
  return below.quantity != Quantity::kUnstated ? below : UnitInName(Name(column));
}

absl::Status TableReader::RequirePixels(Column column) const {
  const Quantity quantity = UnitOf(column).quantity;
  if (quantity == Quantity::kUnstated || quantity == Quantity::kPixels) return absl::OkStatus();
  return HeaderError(fmt::format(R"("{}" is not in pixels; convert it)", Name(column)));
}

std::string_view TableReader::TitleValue(std::string_view label) const {
  std::string_view rest = state_->head;
  for (int64_t line = 1; line < state_->header.line && !rest.empty(); ++line) {
    const std::string_view text = rest.substr(0, rest.find('\n'));
    if (text.starts_with(label)) return text.substr(label.size());
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
  }
  return {};
}

bool TableReader::Next() {
  State& state = *state_;
  while (state.NextRow()) {
    if (!state.IsData()) continue;
    const auto cells = state.parser.cells();
    if (cells.size() <= state.header.names.size()) return true;
    state.status = InvalidArgument(
        R"({}, line {}: the row has {} cells, the last being "{}", but the header has {}; put quotes around values )"
        "that hold the separator, such as decimal commas, or name every column",
        state.file_name, line(), cells.size(), Excerpt(cells.back(), 60), state.header.names.size());
  }
  return false;
}

const absl::Status& TableReader::status() const { return state_->status; }

int64_t TableReader::line() const { return state_->parser.line(); }

std::string_view TableReader::Text(Column column) const {
  const auto cells = state_->parser.cells();
  if (!column || column.index >= std::ssize(cells)) return {};
  const std::string_view cell = cells[column.index];
  return cell.starts_with(kTextGuard) && LooksLikeFormula(cell.substr(1)) ? cell.substr(1) : cell;
}

double TableReader::Number(Column column) {
  const std::string_view cell = Text(column);
  if (cell.empty()) return kMissing;
  if (const std::optional<double> plain = ReadPlainNumber(cell)) return *plain;
  if (IsMissingValue(cell)) return kMissing;
  const auto [with_point, with_comma] = ReadNumber(cell);
  if (!with_point && !with_comma) {
    Reject(column, "which is not a number; correct it or leave the cell empty");
    return kMissing;
  }
  if (!with_comma || with_comma == with_point) return *with_point;
  if (!with_point) return *with_comma;
  if (const char mark = state_->DecimalMark(column); mark != 0) return mark == '.' ? *with_point : *with_comma;
  Reject(
      column,
      fmt::format("which may mean {} or {}; give TableOptions::decimal_mark point for the first, comma for the second",
                  *with_point, *with_comma));
  return kMissing;
}

double TableReader::WholeNumber(Column column) {
  const double value = Number(column);
  if (std::isnan(value) || value == std::floor(value)) return value;
  Reject(column, "which is not a whole number; check that this is the right column");
  return kMissing;
}

double TableReader::Boolean(Column column) {
  if (!column) return kMissing;
  const std::string word = NameKey(Text(column));
  if (word == "true" || word == "yes") return 1;
  if (word == "false" || word == "no") return 0;
  return Number(column);
}

void TableReader::Reject(Column column, std::string_view complaint) {
  state_->status.Update(InvalidArgument(R"({}, line {}: {} is "{}", {})", state_->file_name, line(), Name(column),
                                        Excerpt(Text(column), 60), complaint));
}

}  // namespace fovea
