// Sanity checks of gaze against its video or still. Each error names the likely cause and the flag that fixes it.
#pragma once

#include <limits>
#include <set>
#include <span>

#include "client/cli/datasets/dataset.h"
#include "client/cli/datasets/dataset_placement.h"

namespace fovea {

// Checks the units and the origin of gaze positions, for one picture or for a whole table.
class ScaleCheck {
 public:
  void Add(std::span<const GazeRow> rows, const GazeTransform& transform, cv::Size picture);
  absl::Status Check(const GazeCoordinates& coordinates) const;

 private:
  std::optional<std::string_view> ExplainSmallNumbers(const GazeCoordinates& coordinates) const;
  std::string_view ExplainOffPicture(const GazeCoordinates& coordinates) const;

  int64_t rows_ = 0;
  int64_t off_picture_ = 0;
  int64_t near_zero_ = 0;  // Rows small enough to be fractions.
  int64_t negative_ = 0;
  int64_t in_first_quarter_ = 0;
  cv::Point2f least_{std::numeric_limits<float>::max(), std::numeric_limits<float>::max()};
  cv::Point2f most_ = -least_;
  std::set<int> observers_;
  cv::Size picture_;
  bool via_screen_ = false;
  bool in_pixels_ = true;
};

// How a table's times were read.
struct TimeReading {
  bool onsets_assumed = false;
  double unit = 0;  // In microseconds. 0 if there is no point in suggesting another unit.
};

// `rows` count microseconds.
absl::Status CheckTimes(std::span<const GazeRow> rows, Timestamp duration, TimeReading reading);

// `rows` count frames.
absl::Status CheckFrames(std::span<const GazeRow> rows, int64_t frames);

}  // namespace fovea
