#include "src/table/gaze_position.h"

#include <cmath>

#include "src/table/header.h"

namespace fovea {
namespace {

// Trackers write -32768 or 1e8 where they have no position. NaN fails the test too.
bool IsCoordinate(double value) { return std::abs(value) < 32768; }

bool IsMarkedLost(TableReader& table, const GazeColumns& columns) {
  if (table.Text(columns.movement) == "EyesNotFound") return true;
  if (!columns.valid) return false;
  const std::string mark = NameKey(table.Text(columns.valid));
  if (mark == "valid" || mark == "invalid") return mark == "invalid";
  const double flag = table.Truth(columns.valid);
  if (flag != 0 && flag != 1 && !std::isnan(flag)) table.Reject(columns.valid, "but --valid-column takes 1 or 0");
  return flag != 1;
}

}  // namespace

std::optional<GazePosition> ReadGazePosition(TableReader& table, const GazeColumns& columns) {
  if (IsMarkedLost(table, columns)) return std::nullopt;
  GazePosition sum;
  int open_eyes = 0;
  for (const EyeColumns& eye : columns.eyes) {
    const double x = table.Number(eye.x);
    const double y = table.Number(eye.y);
    if (!IsCoordinate(x) || !IsCoordinate(y) || table.Number(eye.blink) == 1) continue;
    sum = {sum.x + x, sum.y + y};
    ++open_eyes;
  }
  if (open_eyes == 0) return std::nullopt;
  const GazePosition mean{sum.x / open_eyes, sum.y / open_eyes};
  if (!columns.picture_width) return mean;

  const GazePosition fraction{(mean.x - table.Number(columns.picture_left)) / table.Number(columns.picture_width),
                              (mean.y - table.Number(columns.picture_top)) / table.Number(columns.picture_height)};
  if (!IsCoordinate(fraction.x) || !IsCoordinate(fraction.y)) return std::nullopt;
  return fraction;
}

}  // namespace fovea
