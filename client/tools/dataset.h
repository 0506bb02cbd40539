// Videos or stills with the gaze of the people who watched them.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/frame/gaze_point.h"
#include "fovea/media/reader.h"

namespace fovea {

struct DatasetOptions {};

// One video or still. Its gaze has been checked against it, as far as the headers allow.
struct DatasetItem {
  std::string name;  // Unique in the dataset.
  std::string set;   // The folder that holds it, below the dataset's own. Empty for the dataset's own.
  std::filesystem::path media;
  bool still = false;
  cv::Size display_size;
  std::optional<Timestamp> duration;
  int64_t gaze_points = 0;  // Those that are on the picture.
};

// What the tables held.
struct GazeCensus {
  std::string unit;  // What a row is: "samples", "fixations" or "rows, one a frame and observer".
  int64_t kept = 0;
  int64_t lost = 0;  // Blinks, and whatever else the tracker marks as invalid.
  int64_t off_picture = 0;
  int64_t outside_time = 0;        // Before the onset or after the end.
  std::vector<std::string> notes;  // For the user: media without gaze, gaze without media, and the like.
};

// An item's frames, each with the gaze that fell on it while it was shown.
class WatchedReader : public MediaReader {
 public:
  // For the picture that Next() gave last. All of its points are on that picture.
  virtual const std::vector<GazePoint>& gaze() const = 0;
};

// Thread-safe.
class Dataset {
 public:
  // Reads and checks all tables, so that a wrong one is refused before any work is done.
  static absl::StatusOr<std::unique_ptr<Dataset>> Open(const std::filesystem::path& path, const DatasetOptions& options,
                                                       const FrameLimits& limits);
  virtual ~Dataset() = default;

  // At least one, by set and name.
  virtual const std::vector<DatasetItem>& items() const = 0;
  virtual const GazeCensus& census() const = 0;

  // All of an item's gaze, without decoding its media.
  virtual absl::StatusOr<std::vector<GazePoint>> Gaze(size_t item) const = 0;

  // If the gaze turns out not to fit the video's length, Next() gives InvalidArgument in place of the end.
  virtual absl::StatusOr<std::unique_ptr<WatchedReader>> Read(size_t item, const ReaderOptions& options) const = 0;
};

}  // namespace fovea
