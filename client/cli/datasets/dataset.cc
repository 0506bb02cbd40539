#include "client/cli/datasets/dataset.h"

#include <algorithm>
#include <tuple>

#include "client/cli/datasets/dataset_loader.h"
#include "client/cli/datasets/dataset_names.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

// Holds the gaze of tables that serve many items. A table of one item is read again whenever it is needed.
class FileDataset : public Dataset {
 public:
  FileDataset(DatasetFiles files, DatasetOptions options, const FrameLimits& limits)
      : files_(std::move(files)), options_(std::move(options)), limits_(limits) {}

  absl::Status Load(const std::filesystem::path& path) {
    DatasetLoader loader(files_.media, options_, limits_);
    std::map<size_t, const TableFile*> own_tables;
    for (const TableFile& table : files_.tables) {
      FOVEA_RETURN_IF_ERROR(loader.Add(table));
      if (!table.of_one_item) continue;
      for (const size_t medium : table.media) {
        own_tables[medium] = &table;
        if (loader.items().contains(medium)) loader.items()[medium].gaze = {};
      }
    }
    census_ = loader.Census();
    if (census_.kept == 0) return WithContext(loader.ExplainEmptiness(), path.native());

    std::vector<size_t> watched;
    std::vector<DatasetItem*> to_name;
    for (auto& [medium, loaded] : loader.items()) {
      if (loaded.item.gaze_points == 0) continue;
      watched.push_back(medium);
      to_name.push_back(&loaded.item);
    }
    NameItems(to_name);
    std::ranges::sort(watched, {}, [&](size_t medium) {
      const DatasetItem& item = loader.items()[medium].item;
      return std::tie(item.set, item.name);
    });
    for (const size_t medium : watched) {
      LoadedItem& loaded = loader.items()[medium];
      loaded.gaze.rows.shrink_to_fit();
      items_.push_back(std::move(loaded.item));
      sources_.push_back({medium, own_tables[medium], std::move(loaded.gaze)});
    }
    past_the_end_ = std::vector<std::atomic<int64_t>>(items_.size());
    return absl::OkStatus();
  }

  const std::vector<DatasetItem>& items() const override { return items_; }

  GazeStats census() const override {
    GazeStats census = census_;
    for (const std::atomic<int64_t>& rows : past_the_end_) census.kept -= rows, census.outside_time += rows;
    return census;
  }

  std::vector<std::filesystem::path> tables() const override {
    std::vector<std::filesystem::path> paths;
    for (const TableFile& table : files_.tables) paths.push_back(table.path);
    return paths;
  }

  absl::StatusOr<std::vector<GazePoint>> Gaze(size_t item) const override {
    FOVEA_ASSIGN_OR_RETURN(const ItemGaze gaze, GazeOf(item));
    std::vector<GazePoint> points;
    points.reserve(gaze.rows.size());
    for (const GazeRow& row : gaze.rows) points.push_back({{row.x, row.y}, row.observer});
    return points;
  }

  absl::StatusOr<std::unique_ptr<WatchedReader>> Read(size_t item, const ReaderOptions& options) const override {
    FOVEA_ASSIGN_OR_RETURN(ItemGaze gaze, GazeOf(item));
    return Watch(items_[item], std::move(gaze), options, !options_.trust_gaze, past_the_end_[item]);
  }

 private:
  struct GazeSource {
    size_t medium;
    const TableFile* own_table;  // If null, the gaze is held.
    ItemGaze held;
  };

  absl::StatusOr<ItemGaze> GazeOf(size_t item) const {
    const GazeSource& source = sources_.at(item);
    if (source.own_table == nullptr) return source.held;
    DatasetLoader loader(files_.media, options_, limits_);
    loader.items()[source.medium].item = items_[item];
    FOVEA_RETURN_IF_ERROR(loader.Add(*source.own_table));
    return std::move(loader.items()[source.medium].gaze);
  }

  const DatasetFiles files_;
  const DatasetOptions options_;
  const FrameLimits limits_;
  std::vector<DatasetItem> items_;
  std::vector<GazeSource> sources_;  // One for each item.
  GazeStats census_;
  mutable std::vector<std::atomic<int64_t>> past_the_end_;  // Rows of each item.
};

}  // namespace

std::string GazeStats::LeftOut() const {
  return fmt::format("Left out: {} lost or in blinks, {} off the picture, {} outside its time.", lost, off_picture,
                     outside_time);
}

absl::StatusOr<std::unique_ptr<Dataset>> Dataset::Open(const std::filesystem::path& path, const DatasetOptions& options,
                                                       const FrameLimits& limits) {
  FOVEA_ASSIGN_OR_RETURN(DatasetFiles files, FindDatasetFiles(path, options.gaze_files));
  auto dataset = std::make_unique<FileDataset>(std::move(files), options, limits);
  FOVEA_RETURN_IF_ERROR(dataset->Load(path));
  return dataset;
}

}  // namespace fovea
