#pragma once

#include "client/cli/datasets/dataset.h"
#include "src/table/gaze/gaze_table.h"

namespace fovea {

// Takes a table's x and y to pixels of the picture, counted from the centre of the top-left one.
struct GazeTransform {
  cv::Point2d scale{1, 1};
  cv::Point2d offset;
  bool via_screen = false;  // Gaze beside the picture is to be expected.
  bool of_fractions = false;

  cv::Point2f operator()(const GazeRow& row) const {
    return cv::Point2d(row.x * scale.x + offset.x, row.y * scale.y + offset.y);
  }
};

// The user's settings, with the table's own for those that are unset.
GazeCoordinates CoordinatesOf(const GazeTable& table, GazeCoordinates given);

// `coordinates` come from CoordinatesOf(). InvalidArgument if it would have to guess the screen's size or the
// picture's place on it.
absl::StatusOr<GazeTransform> PlaceGaze(GazeSpace space, const GazeCoordinates& coordinates, cv::Size picture);

}  // namespace fovea
