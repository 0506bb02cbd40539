#include "src/table/gaze/gaze_table.h"

#include <algorithm>
#include <deque>

#include "fovea/base/status.h"
#include "src/table/csv/header.h"
#include "src/table/eyelink/asc_file.h"
#include "src/table/gaze/gaze_table_builder.h"

namespace fovea {
namespace {

int64_t RowsIn(const GazeTable& table) {
  int64_t rows = table.between_stimuli;
  for (const auto& [name, stimulus] : table.stimuli) rows += std::ssize(stimulus.rows) + stimulus.lost;
  return rows;
}

// An export may have the columns for a second reading, and nothing in them.
void DropEmptyReading(std::vector<GazeTable>& tables) {
  if (tables.size() < 2) return;
  const bool has_fixations =
      std::ranges::any_of(tables[1].stimuli, [](const auto& entry) { return !entry.second.rows.empty(); });
  if (tables[1].use == GazeUse::kStills) {
    if (!has_fixations) tables.pop_back();
  } else if (RowsIn(tables[0]) == 0) {
    tables.erase(tables.begin());
  } else if (tables[1].stimuli.empty() || tables[1].stimuli.contains("")) {
    tables[0].between_stimuli += RowsIn(tables[1]);
    tables.pop_back();
  }
  if (tables.size() == 1) tables[0].use = GazeUse::kAny;
}

}  // namespace

absl::StatusOr<std::vector<GazeTable>> ReadGazeTables(const std::filesystem::path& file, const GazeFormat& format,
                                                      const TableOptions& options, ObserverNumbers& observers) {
  if (format.preset == GazePreset::kAuto ? NameKey(file.extension().native()) == "asc"
                                         : format.preset == GazePreset::kEyelinkAsc) {
    return ReadAscTables(file, format, options, observers);
  }
  FOVEA_ASSIGN_OR_RETURN(TableReader table, TableReader::Open(file, ExpectedGazeNames(format), options));
  FOVEA_ASSIGN_OR_RETURN(std::vector<GazeColumns> readings, FindGazeColumns(table, format));
  std::deque<GazeTableBuilder> builders;
  for (GazeColumns& columns : readings) builders.emplace_back(file, table, std::move(columns), format, observers);
  while (table.Next()) {
    for (GazeTableBuilder& builder : builders) builder.AddRow();
  }
  FOVEA_RETURN_IF_ERROR(table.status());
  std::vector<GazeTable> tables;
  for (GazeTableBuilder& builder : builders) tables.push_back(std::move(builder).Finish());
  DropEmptyReading(tables);
  return tables;
}

}  // namespace fovea
