#pragma once

#include <map>
#include <string>

#include "fovea/v1/ball.pb.h"
#include "src/table/track_table.h"
#include "src/trajectory/performance_index.h"

namespace fovea {

// Compares the anticipatory gaze with a person's recorded gaze.
class GazeComparison {
 public:
  // Reads the whole recording, so that a bad one fails before the work. `ball_has_z` is of the balls' positions.
  static absl::StatusOr<GazeComparison> Open(const std::filesystem::path& recording, TrackTableOptions options,
                                             bool ball_has_z);

  void Add(const std::string& track, const v1::Ball& ball);

  struct Result {
    std::string sentence;
    std::string table;  // CSV: a row for each track, and one for `all`.
  };
  // InvalidArgument if the two gazes share no time.
  absl::StatusOr<Result> Finish();

 private:
  std::string recording_;
  GazeDistance distance_ = GazeDistance::kLength;
  std::string unit_;
  std::map<std::string, std::vector<TimedGaze>> human_;  // By track, in order of time. Under "", for every track.
  std::map<std::string, GazeTrial> trials_;
};

}  // namespace fovea
