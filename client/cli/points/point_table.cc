#include "client/cli/points/point_table.h"

#include <algorithm>

#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<std::vector<PointRow>> ReadPointTable(const std::filesystem::path& file, const TableOptions& options) {
  constexpr std::string_view kRemedy = "name the columns x and y, in pixels from the top left corner";
  const std::vector<std::string> xs = {"x", "x px"}, ys = {"y", "y px"}, labels = {"label", "name"};
  const std::vector<std::string> expected = {xs[0], xs[1], ys[0], ys[1]};
  FOVEA_ASSIGN_OR_RETURN(TableReader table, TableReader::Open(file, expected, options));
  FOVEA_ASSIGN_OR_RETURN(const Column x, table.Require(xs, kRemedy));
  FOVEA_ASSIGN_OR_RETURN(const Column y, table.Require(ys, kRemedy));
  FOVEA_ASSIGN_OR_RETURN(const Column label, table.Find(labels));
  for (const Column column : {x, y}) FOVEA_RETURN_IF_ERROR(table.RequirePixels(column));
  std::vector<PointRow> rows;
  while (table.Next()) rows.push_back({table.Number(x), table.Number(y), std::string(table.Text(label)), table.line()});
  FOVEA_RETURN_IF_ERROR(table.status());
  if (rows.empty()) return table.HeaderError("no points follow the header; add a row for each");
  const auto in_first_pixel = [](const PointRow& row) { return row.x >= 0 && row.x < 1 && row.y >= 0 && row.y < 1; };
  if (rows.size() > 1 && std::ranges::all_of(rows, in_first_pixel)) {
    return table.HeaderError(
        "all points lie within the first pixel; multiply fractions by the picture's width and height");
  }
  return rows;
}

}  // namespace fovea
