#pragma once

#include <map>
#include <set>

#include "client/cli/datasets/dataset.h"
#include "client/cli/datasets/dataset_checks.h"
#include "client/cli/datasets/dataset_files.h"
#include "client/cli/datasets/dataset_names.h"
#include "client/cli/datasets/dataset_reader.h"

namespace fovea {

struct LoadedItem {
  DatasetItem item;
  ItemGaze gaze;
};

// Joins tables to the media that they speak of, checks that they fit, and counts what is left out.
class DatasetLoader {
 public:
  // Keeps references to its arguments.
  DatasetLoader(std::span<const MediaFile> media, const DatasetOptions& options, const FrameLimits& limits)
      : media_(media), options_(options), limits_(limits) {}

  absl::Status Add(const TableFile& file);

  // By index in the media. Only those that a table has named are here.
  std::map<size_t, LoadedItem>& items() { return items_; }

  GazeStats Census() const;

  // Why no item has gaze.
  absl::Status ExplainEmptiness() const;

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
  GazeStats census_;
  std::vector<std::string> table_names_;
  std::set<std::string> units_;
  std::set<std::string> guesses_;
  int64_t at_zero_ = 0;  // Rows that count as lost for being at 0, 0.
  std::set<std::string> unmatched_;
};

}  // namespace fovea
