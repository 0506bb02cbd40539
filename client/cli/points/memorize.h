#pragma once

#include <filesystem>
#include <optional>

#include "client/cli/command_context.h"
#include "client/cli/points/point_table.h"
#include "fovea/client/client.h"

namespace fovea {

inline constexpr const char* kPointTableHelp =
    "A table of points with the columns x and y, in pixels, and optionally label";

struct MemorizeTask {
  std::string picture;  // A still, or anything else whose first frame serves.
  std::filesystem::path points;
  TableOptions table = kPointTableOptions;
  bool log_polar = false;
  std::string name;  // Empty to store nothing.
};

struct MemorizedRows {
  std::vector<PointRow> rows;
  std::vector<std::optional<int>> indices;  // Of each row's point. Nothing if it is missing or off the picture.
  v1::MemorizeResponse response;
};

// Warns of points in textureless areas. A row that is missing or off the picture is an error if the points are to be
// stored, and otherwise a warning.
absl::StatusOr<MemorizedRows> MemorizeTable(const MemorizeTask& task, const CommandContext& context);

}  // namespace fovea
