#include "client/cli/datasets/dataset.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>
#include <utility>

#include "client/cli/datasets/dataset_checks.h"
#include "client/cli/datasets/dataset_loader.h"
#include "client/cli/datasets/dataset_names.h"
#include "fovea/base/status.h"
#include "src/table/gaze/gaze_table.h"

namespace fovea {
namespace {

using MaybePicture = std::optional<TimedPicture>;

// Gives each picture the rows of gaze that overlap its time on the screen. With `check_length`, gaze that does not fit
// the number of frames is an error at the end. `past_the_end` is then set to the number of rows that no picture got.
class AlignedGazeReader : public GazeReader {
 public:
  AlignedGazeReader(std::unique_ptr<MediaReader> media, DatasetItem item, ItemGaze gaze, bool check_length,
                    std::atomic<int64_t>& past_the_end, std::function<bool()> should_stop)
      : media_(std::move(media)),
        item_(std::move(item)),
        all_(std::move(gaze)),
        check_length_(check_length),
        past_the_end_(past_the_end),
        should_stop_(std::move(should_stop)) {
    if (!item_.still) std::ranges::stable_sort(all_.rows, {}, &GazeRow::start);
  }

  const MediaInfo& info() const override { return media_->info(); }
  std::shared_ptr<AuxTracks> KeepSound() override { return media_->KeepSound(); }
  const std::vector<GazePoint>& gaze() const override { return points_; }

  absl::StatusOr<MaybePicture> Next() override {
    points_.clear();
    FOVEA_ASSIGN_OR_RETURN(MaybePicture picture, ahead_ ? *std::exchange(ahead_, std::nullopt) : media_->Next());
    if (!picture) {
      if (item_.still || (should_stop_ && should_stop_())) return picture;
      FOVEA_RETURN_IF_ERROR(CheckLength());
      past_the_end_ = static_cast<int64_t>(all_.rows.size() - next_row_);
      return picture;
    }
    if (item_.still) {
      showing_ = all_.rows;
    } else if (all_.clock == GazeClock::kFrames) {
      Advance(static_cast<double>(frames_), static_cast<double>(frames_ + 1));
    } else {
      Advance(static_cast<double>(picture->time.count()), static_cast<double>(EndOf(*picture).count()));
    }
    ++frames_;
    CollectPoints(picture->picture.geometry.DisplaySize());
    return picture;
  }

 private:
  // A picture is shown until the next one starts, so the next one is read ahead.
  Timestamp EndOf(const TimedPicture& picture) {
    ahead_ = media_->Next();
    if (ahead_->ok() && ahead_->value()) {
      end_ = ahead_->value()->time;
    } else {
      end_ = picture.time + (picture.time - last_time_);
      if (ahead_->ok() && item_.duration > picture.time) end_ = *item_.duration;
    }
    last_time_ = picture.time;
    return end_;
  }

  void Advance(double start, double end) {
    for (; next_row_ < all_.rows.size() && all_.rows[next_row_].start < end; ++next_row_) {
      showing_.push_back(all_.rows[next_row_]);
    }
    std::erase_if(showing_, [&](const GazeRow& row) { return row.start < start && row.start + row.length <= start; });
  }

  // If a clip's resolution changes, it still fills the same part of the screen, so the gaze is rescaled.
  void CollectPoints(cv::Size size) {
    const auto rescale = [](float value, int from, int to) {
      if (from == to) return value;
      return std::min(static_cast<float>((value + 0.5) * to / from - 0.5), std::nextafter(to - 0.5F, 0.0F));
    };
    for (const GazeRow& row : showing_) {
      points_.push_back({{rescale(row.x, item_.display_size.width, size.width),
                          rescale(row.y, item_.display_size.height, size.height)},
                         row.observer});
    }
  }

  // Times were checked when the dataset was opened, if the container states its duration.
  absl::Status CheckLength() const {
    const bool by_frame = all_.clock == GazeClock::kFrames;
    if (!check_length_ || (!by_frame && item_.duration)) return absl::OkStatus();
    return WithContext(by_frame ? CheckFrames(all_.rows, frames_) : CheckTimes(all_.rows, end_, {}),
                       item_.media.native());
  }

  const std::unique_ptr<MediaReader> media_;
  const DatasetItem item_;
  ItemGaze all_;
  const bool check_length_;
  std::atomic<int64_t>& past_the_end_;
  const std::function<bool()> should_stop_;
  std::optional<absl::StatusOr<MaybePicture>> ahead_;
  size_t next_row_ = 0;
  std::vector<GazeRow> showing_;
  std::vector<GazePoint> points_;
  int64_t frames_ = 0;
  Timestamp last_time_{};
  Timestamp end_{};
};

// Keeps gaze in memory only if its table covers many items. An item's own table is read again when needed.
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
    stats_ = loader.Stats();
    if (stats_.kept == 0) return WithContext(loader.NoGazeError(), path.native());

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

  GazeStats stats() const override {
    GazeStats stats = stats_;
    for (const std::atomic<int64_t>& rows : past_the_end_) stats.kept -= rows, stats.outside_time += rows;
    return stats;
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

  absl::StatusOr<std::unique_ptr<GazeReader>> Read(size_t item, const ReaderOptions& options) const override {
    FOVEA_ASSIGN_OR_RETURN(ItemGaze gaze, GazeOf(item));
    FOVEA_ASSIGN_OR_RETURN(auto media, MediaReader::Open(items_[item].media, options));
    return std::make_unique<AlignedGazeReader>(std::move(media), items_[item], std::move(gaze), !options_.trust_gaze,
                                               past_the_end_[item], options.should_stop);
  }

 private:
  struct GazeSource {
    size_t medium;
    const TableFile* own_table;  // Null if the gaze is in `held`.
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
  GazeStats stats_;
  mutable std::vector<std::atomic<int64_t>> past_the_end_;  // For each item, the rows after its last frame.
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
