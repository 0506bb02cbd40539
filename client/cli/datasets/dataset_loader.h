#pragma once

#include <map>
#include <set>

#include "client/cli/datasets/dataset.h"
#include "client/cli/datasets/dataset_checks.h"
#include "client/cli/datasets/dataset_files.h"
#include "client/cli/datasets/dataset_names.h"

namespace fovea {

// An item's gaze, checked and on its picture: x and y are those of a GazePoint.
struct ItemGaze {
  GazeClock clock = GazeClock::kNone;
  std::vector<GazeRow> rows;
};

struct LoadedItem {
  DatasetItem item;
  ItemGaze gaze;
};

// Joins tables to the media that they refer to, checks that they fit, and counts what is left out.
class DatasetLoader {
 public:
  // Keeps references to its arguments.
  DatasetLoader(std::span<const MediaFile> media, const DatasetOptions& options, const FrameLimits& limits)
      : media_(media), options_(options), limits_(limits) {}

  absl::Status Add(const TableFile& file);

  // By index in the media. Only those that a table has named are here.
  std::map<size_t, LoadedItem>& items() { return items_; }

  GazeStats Stats() const;

  // Why no item has gaze.
  absl::Status NoGazeError() const;

 private:
  absl::Status AddReading(const TableFile& file, GazeTable table);
  absl::StatusOr<LoadedItem*> Item(size_t medium);
  absl::Status AddStimulus(const GazeTable& table, StimulusGaze stimulus, LoadedItem& loaded, ScaleCheck& table_check);

  std::span<const MediaFile> media_;
  const DatasetOptions& options_;
  const FrameLimits& limits_;
  std::vector<size_t> indexed_;  // The TableFile::media that the index is for.
  std::optional<StimulusIndex> index_;
  ObserverNumbers observers_;
  std::map<size_t, LoadedItem> items_;
  GazeStats stats_;
  std::vector<std::string> table_names_;
  std::set<std::string> units_;
  std::set<std::string> guesses_;
  int64_t at_zero_ = 0;  // Rows that count as lost for being at 0, 0.
  std::set<std::string> unmatched_;
};

}  // namespace fovea
