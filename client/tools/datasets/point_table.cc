#include "client/tools/datasets/point_table.h"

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
  std::vector<PointRow> rows;
  while (table.Next()) rows.push_back({table.Number(x), table.Number(y), std::string(table.Text(label)), table.line()});
  FOVEA_RETURN_IF_ERROR(table.status());
  if (rows.empty()) return table.HeaderError("no points follow the header; add a row for each");
  return rows;
}

}  // namespace fovea
