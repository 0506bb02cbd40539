#pragma once

#include <cmath>
#include <optional>

#include "src/table/gaze/gaze_columns.h"

namespace fovea {

struct GazePosition {
  double x = 0;
  double y = 0;
};

// Trackers write -32768 or 1e8 where they have no position. Also false for NaN.
inline bool IsCoordinate(double value) { return std::abs(value) < 32768; }

// The mean of the eyes that have a position. An eye at 0, 0 is lost as well, and must not pull the other one there.
class EyeMean {
 public:
  void Add(GazePosition eye);
  std::optional<GazePosition> value() const;  // 0, 0 if there are only such eyes.

 private:
  GazePosition sum_;
  int open_ = 0;
  bool at_zero_ = false;
};

// Whether the current row has less confidence than `least`, or is otherwise marked as lost.
bool IsMarkedLost(TableReader& table, const GazeColumns& columns, double least);

// Where the current row looks, in the columns' space. Nothing if the eyes were closed or lost.
std::optional<GazePosition> ReadGazePosition(TableReader& table, const GazeColumns& columns);

}  // namespace fovea
