#include "src/table/gaze/gaze_position.h"

#include "src/table/csv/header.h"
#include "src/table/csv/number.h"

namespace fovea {
namespace {

// Data Viewer has a flag for it, and SMI the name of an event.
bool IsBlinking(const TableReader& table, Column blink) {
  const std::string_view mark = table.Text(blink);
  return mark == "1" || mark == "1.0" || mark == "1,0" || mark == "Blink";
}

}  // namespace

void EyeMean::Add(GazePosition eye) {
  if (!IsCoordinate(eye.x) || !IsCoordinate(eye.y)) return;
  sum_ = {sum_.x + eye.x, sum_.y + eye.y};
  if (eye.x == 0 && eye.y == 0) {
    at_zero_ = true;
  } else {
    ++open_;
  }
}

std::optional<GazePosition> EyeMean::value() const {
  if (open_ == 0) return at_zero_ ? std::optional(GazePosition()) : std::nullopt;
  return GazePosition{sum_.x / open_, sum_.y / open_};
}

bool IsMarkedLost(TableReader& table, const GazeColumns& columns, double least) {
  if (table.Text(columns.movement) == "EyesNotFound") return true;
  // A column named "confidence" may instead hold the viewers' own ratings, in numbers from 1 or in words.
  if (const auto confidence = ReadNumber(table.Text(columns.confidence));
      confidence.with_point.value_or(1) < least || confidence.with_comma.value_or(1) < least) {
    return true;
  }
  if (!columns.valid) return false;
  const std::string mark = NameKey(table.Text(columns.valid));
  if (mark == "valid" || mark == "invalid") return mark == "invalid";
  const double value = table.Boolean(columns.valid);
  if (value < 0 || value > 1)
    table.Reject(columns.valid, "but GazeColumnNames::valid takes 1 or 0, or a confidence between them");
  return !(value > 0 && value >= least);
}

std::optional<GazePosition> ReadGazePosition(TableReader& table, const GazeColumns& columns) {
  EyeMean eyes;
  for (const EyeColumns& eye : columns.eyes) {
    const GazePosition position{table.Number(eye.x), table.Number(eye.y)};
    if (!IsBlinking(table, eye.blink)) eyes.Add(position);
  }
  const std::optional<GazePosition> mean = eyes.value();
  if (!mean) return std::nullopt;
  if (!columns.picture_width) return GazePosition{mean->x * columns.position_scale, mean->y * columns.position_scale};

  const GazePosition fraction{(mean->x - table.Number(columns.picture_left)) / table.Number(columns.picture_width),
                              (mean->y - table.Number(columns.picture_top)) / table.Number(columns.picture_height)};
  if (!IsCoordinate(fraction.x) || !IsCoordinate(fraction.y)) return std::nullopt;
  return fraction;
}

}  // namespace fovea
