#pragma once

#include <optional>

#include "src/table/gaze_columns.h"

namespace fovea {

struct GazePosition {
  double x = 0;
  double y = 0;
};

// Where the current row looks, in the columns' space. Nothing if the eyes were closed or lost.
std::optional<GazePosition> ReadGazePosition(TableReader& table, const GazeColumns& columns);

}  // namespace fovea
