#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "src/table/csv/table_reader.h"

namespace fovea {

struct PointRow {
  double x, y;  // NaN if missing.
  std::string label;
  int64_t line;
};

// Its rows are all held in memory, so the limit is lower than other tables'.
inline constexpr TableOptions kPointTableOptions = {.max_bytes = 16 * kMebibyte};

// Reads the columns x and y, and label or name if there is one. InvalidArgument if there is no row.
absl::StatusOr<std::vector<PointRow>> ReadPointTable(const std::filesystem::path& file,
                                                     const TableOptions& options = kPointTableOptions);

}  // namespace fovea
