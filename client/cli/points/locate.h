#pragma once

#include "client/cli/points/memorize.h"

namespace fovea {

struct LocateTask {
  std::string reference;         // A picture; or, without `points`, the name of stored points.
  std::filesystem::path points;  // May be empty.
  TableOptions table = kPointTableOptions;
  std::string target;
  v1::PointSearch search;                // All but the points.
  std::filesystem::path distance_image;  // A PNG to write; may be empty.
  int distance_point = 1;                // Its point, counted from 1.
};

// Prints a row for each point, and for a video for each frame too.
absl::Status LocatePoints(const LocateTask& task, const CommandContext& context);

}  // namespace fovea
