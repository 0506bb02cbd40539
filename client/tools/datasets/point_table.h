#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea {

struct PointRow {
  double x, y;  // NaN if missing.
  std::string label;
  int64_t line;
};

// Reads the columns x and y, and label or name if there is one. InvalidArgument if there is no row.
absl::StatusOr<std::vector<PointRow>> ReadPointTable(const std::filesystem::path& file);

}  // namespace fovea
