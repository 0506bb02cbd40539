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
#include "src/table/csv/table_reader.h"
#include "src/table/gaze/gaze_format.h"

namespace fovea {

enum class PixelOrigin { kCorner, kCentre };  // Of the first pixel: where a table's (0, 0) lies.

enum class Placement {
  kUnknown,
  kFit,      // Centred, and as large as the screen allows.
  kCentre,   // Centred, pixel for pixel.
  kStretch,  // Over the whole screen.
  kRect,
};

// What a table's x and y measure: the screen if it or a placement is given, else the picture.
struct GazeCoordinates {
  std::optional<GazeUnits> units;  // Unset: as the table says. So too `origin` and `screen`.
  std::optional<GazeOrigin> origin;
  std::optional<PixelOrigin> pixel_origin;  // Unset: the corner, but the centre for fixations.csv of stills.
  std::optional<cv::Size> screen;
  Placement placement = Placement::kUnknown;
  cv::Rect rect;  // For kRect: the picture, in pixels from the screen's top-left corner.
};

struct DatasetOptions {
  std::vector<std::filesystem::path> gaze_files;  // If there are none, the tables are those beside the media.
  TableOptions table;
  GazeFormat format;
  GazeCoordinates coordinates;
  bool trust_gaze = false;  // Accept gaze that seems not to fit its media.
};

// One video or still. Its gaze has been checked against it, as far as the headers allow.
struct DatasetItem {
  std::string name;  // Unique in the dataset.
  std::string set;   // The folder that holds it, below the dataset's own. Empty for the dataset's own.
  std::filesystem::path media;
  bool still = false;
  cv::Size display_size;
  std::optional<Timestamp> duration;
  int64_t gaze_points = 0;  // Counts only those on the picture.
};

// What the tables held.
struct GazeStats {
  std::string unit;  // What a row is: "samples", "fixations" or "rows, one a frame and observer".
  int64_t kept = 0;
  int64_t lost = 0;  // Blinks, and whatever else the tracker marks as invalid.
  int64_t off_picture = 0;
  int64_t outside_time = 0;        // Before the onset or after the end.
  std::vector<std::string> notes;  // For the user: media without gaze, gaze without media, and the like.

  std::string LeftOut() const;  // The three counts, as a sentence.
};

// An item's frames, each with the gaze that fell on it while it was shown.
class GazeReader : public MediaReader {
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

  // At least one, sorted by set and name.
  virtual const std::vector<DatasetItem>& items() const = 0;
  // Gaze past the last frame of a video is known, and counted, only once that has been read to its end.
  virtual GazeStats stats() const = 0;
  virtual std::vector<std::filesystem::path> tables() const = 0;

  // All of an item's gaze, without decoding its media: a point for each row, however many frames it covers.
  virtual absl::StatusOr<std::vector<GazePoint>> Gaze(size_t item) const = 0;

  // The dataset must outlive the reader. If the gaze turns out not to fit the video's length, Next() gives
  // InvalidArgument in place of the end.
  virtual absl::StatusOr<std::unique_ptr<GazeReader>> Read(size_t item, const ReaderOptions& options) const = 0;
};

}  // namespace fovea
