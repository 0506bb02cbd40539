#pragma once

#include "src/table/gaze/gaze_table.h"

namespace fovea {

// ReadGazeTables() for what EyeLink's edf2asc writes. The file is one observer's.
absl::StatusOr<std::vector<GazeTable>> ReadAscTables(const std::filesystem::path& file, const GazeFormat& format,
                                                     const TableOptions& options, ObserverNumbers& observers);

}  // namespace fovea
