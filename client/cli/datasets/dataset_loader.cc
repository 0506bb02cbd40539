#include "client/cli/datasets/dataset_loader.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "client/cli/datasets/dataset.h"
#include "client/cli/datasets/dataset_files.h"
#include "client/cli/input/inputs.h"
#include "fovea/base/status.h"
#include "src/media/read/decode.h"

namespace fovea {
namespace {

// With this many rows, one picture's gaze is judged by itself, and not only with the rest of its table.
constexpr size_t kRowsToJudgeAlone = 100;

// An item with its size and duration, but no name or gaze yet. Decodes one picture at most.
absl::StatusOr<DatasetItem> ProbeMedia(const MediaFile& file, const FrameLimits& limits) {
  DatasetItem item{.set = file.set, .media = file.path};
  constexpr int64_t kLargestToPeekAt = 64 * kMebibyte;
  if (const auto still =
          Source{.location = file.path}.LooksLikeStill() ? ReadStillFile(file.path, kLargestToPeekAt) : std::nullopt) {
    FOVEA_RETURN_IF_ERROR(WithContext(limits.Check(still->size.width, still->size.height), file.path.native()));
    item.still = true;
    item.display_size = still->size;
    return item;
  }
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(file.path, {.limits = limits}));
  FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> first, reader->Next());
  if (!first) return InvalidArgument("{}: it has no pictures; get the file again", file.path.native());
  item.still = reader->info().still;
  item.display_size = first->picture.geometry.DisplaySize();
  item.duration = reader->info().duration;
  return item;
}

std::string UnitOf(const GazeTable& table) {
  if (table.fixations) return "fixations";
  return table.clock == GazeClock::kFrames && table.space == GazeSpace::kUnstated && table.note.empty()
             ? "rows, one a frame and observer"
             : "samples";
}

// For a table without a stimulus column: the only media file, or the one named like the table.
absl::StatusOr<size_t> OnlyMedium(const TableFile& file, const GazeTable& table, const StimulusIndex& index,
                                  bool trust) {
  if (table.several_trials && !file.of_one_item && !trust) {
    return InvalidArgument(
        "it holds several trials, but not what each showed; name that column with --stimulus-column, "
        "or give --trust-gaze if all showed the same");
  }
  if (!table.unused_stimulus_column.empty() && !trust) {
    return InvalidArgument(
        "its column \"{0}\" names several files; give --stimulus-column \"{0}\", or --trust-gaze if all rows are for "
        "one medium",
        table.unused_stimulus_column);
  }
  if (index.candidates().size() == 1) return index.candidates().front();
  FOVEA_ASSIGN_OR_RETURN(const std::optional<size_t> medium, index.Find(file.path.stem()));
  if (medium) return *medium;
  return InvalidArgument("it does not say which of {} media it is for; name that column with --stimulus-column",
                         index.candidates().size());
}

// Maps the table's stimulus names to media files. Names without a file are left out.
absl::StatusOr<std::map<std::string, size_t>> MediaOfStimuli(const TableFile& file, const GazeTable& table,
                                                             const StimulusIndex& index, bool trust) {
  if (table.stimuli.size() == 1 && (file.of_one_item || table.stimuli.contains(""))) {
    FOVEA_ASSIGN_OR_RETURN(const size_t medium, OnlyMedium(file, table, index, trust));
    return std::map<std::string, size_t>{{table.stimuli.begin()->first, medium}};
  }
  std::vector<std::string> names;
  for (const auto& [name, stimulus] : table.stimuli) names.push_back(name);
  return index.FindAll(names, trust);
}

bool IsInTime(const GazeRow& row, const DatasetItem& item, GazeClock clock) {
  if (row.start < 0 && row.start + row.length <= 0) return false;
  return clock != GazeClock::kMicroseconds || item.still || !item.duration ||
         row.start < static_cast<double>(item.duration->count());
}

}  // namespace

absl::Status DatasetLoader::Add(const TableFile& file) {
  ObserverNumbers own_observers;  // An item's own table must number its observers alike when read again.
  GazeFormat format = options_.format;
  format.ignore_placement = options_.coordinates.placement != Placement::kUnknown;
  FOVEA_ASSIGN_OR_RETURN(
      std::vector<GazeTable> readings,
      ReadGazeTables(file.path, format, options_.table, file.of_one_item ? own_observers : observers_));
  table_names_.push_back(file.path);
  // Tables given with --gaze share one index, since there may be thousands of tables and of media.
  if (!index_ || file.media != indexed_) index_.emplace(media_, indexed_ = file.media);
  for (GazeTable& reading : readings) FOVEA_RETURN_IF_ERROR(AddReading(file, std::move(reading)));
  return absl::OkStatus();
}

absl::Status DatasetLoader::AddReading(const TableFile& file, GazeTable table) {
  const std::string& table_name = file.path.native();
  const auto media = MediaOfStimuli(file, table, *index_, options_.trust_gaze);
  FOVEA_RETURN_IF_ERROR(WithContext(media.status(), table_name));

  ScaleCheck table_check;
  bool used = table.use == GazeUse::kAny || table.use == GazeUse::kOutsideVideos;
  for (auto& [name, stimulus] : table.stimuli) {
    if (!media->contains(name)) {
      unmatched_.insert(name);
      continue;
    }
    FOVEA_ASSIGN_OR_RETURN(LoadedItem * loaded, Item(media->at(name)));
    const bool still = loaded->item.still;
    if (table.use != GazeUse::kAny && still == (table.use == GazeUse::kVideos)) {
      if (table.use == GazeUse::kOutsideVideos) stats_.outside_time += std::ssize(stimulus.rows) + stimulus.lost;
      continue;
    }
    used = true;
    guesses_.insert({table.note, still ? table.note_for_stills : table.note_for_videos});
    FOVEA_RETURN_IF_ERROR(stimulus.onset_status);
    if (!still) FOVEA_RETURN_IF_ERROR(table.timing_status);
    FOVEA_RETURN_IF_ERROR(WithContext(AddStimulus(table, std::move(stimulus), *loaded, table_check),
                                      fmt::format("{}, for {}", table_name, loaded->item.media.filename().native())));
    units_.insert(UnitOf(table));
  }
  if (!used) return absl::OkStatus();
  stats_.outside_time += table.between_stimuli;
  // A tracker also records between stimuli. In other tables such rows are a mistake, such as merged cells.
  if (table.between_stimuli > 0 && (table.space == GazeSpace::kUnstated || table.space == GazeSpace::kPixelCentres)) {
    stats_.notes.push_back(
        fmt::format("{}: rows that name no stimulus are left out: {}", table_name, table.between_stimuli));
  }
  return options_.trust_gaze ? absl::OkStatus()
                             : WithContext(table_check.Check(CoordinatesOf(table, options_.coordinates)), table_name);
}

absl::StatusOr<LoadedItem*> DatasetLoader::Item(size_t medium) {
  if (!items_.contains(medium)) {
    FOVEA_ASSIGN_OR_RETURN(DatasetItem item, ProbeMedia(media_[medium], limits_));
    items_[medium].item = std::move(item);
  }
  return &items_[medium];
}

absl::Status DatasetLoader::AddStimulus(const GazeTable& table, StimulusGaze stimulus, LoadedItem& loaded,
                                        ScaleCheck& table_check) {
  DatasetItem& item = loaded.item;
  std::vector<GazeRow>& rows = stimulus.rows;
  const GazeCoordinates coordinates = CoordinatesOf(table, options_.coordinates);
  if (!item.still && !loaded.gaze.rows.empty() && loaded.gaze.clock != table.clock) {
    return InvalidArgument("one table has frame numbers and another has times; use the same for all of a clip");
  }
  loaded.gaze.clock = table.clock;
  if (!options_.trust_gaze && !item.still && item.duration && table.clock == GazeClock::kMicroseconds) {
    FOVEA_RETURN_IF_ERROR(CheckTimes(rows, *item.duration, {table.onsets_assumed, table.time_unit}));
  }
  stats_.lost += stimulus.lost;
  // Many trackers write a blink as (0, 0), and nobody looks at the very corner.
  if (coordinates.origin != GazeOrigin::kCentre && table.space != GazeSpace::kPixelsFromPictureCentre) {
    at_zero_ += std::erase_if(rows, [](const GazeRow& row) { return row.x == 0 && row.y == 0; });
  }
  stats_.outside_time += stimulus.outside_time;
  stats_.outside_time += std::erase_if(rows, [&](const GazeRow& row) { return !IsInTime(row, item, table.clock); });

  FOVEA_ASSIGN_OR_RETURN(const GazeTransform transform, PlaceGaze(table.space, coordinates, item.display_size));
  table_check.Add(rows, transform, item.display_size);
  // On a screen, one viewer may well look away from one picture.
  if (!options_.trust_gaze && table.stimuli.size() > 1 && !transform.via_screen && rows.size() >= kRowsToJudgeAlone) {
    ScaleCheck check;
    check.Add(rows, transform, item.display_size);
    FOVEA_RETURN_IF_ERROR(check.Check(coordinates));
  }
  for (GazeRow& row : rows) {
    const cv::Point2f pixel = transform(row);
    row.x = pixel.x;
    row.y = pixel.y;
  }
  stats_.off_picture +=
      std::erase_if(rows, [&](const GazeRow& row) { return !IsOnPicture({row.x, row.y}, item.display_size); });
  stats_.kept += std::ssize(rows);
  item.gaze_points += std::ssize(rows);
  loaded.gaze.rows.insert(loaded.gaze.rows.end(), rows.begin(), rows.end());
  return absl::OkStatus();
}

GazeStats DatasetLoader::Stats() const {
  GazeStats stats = stats_;
  stats.unit = fmt::to_string(fmt::join(units_, " and "));
  stats.lost += at_zero_;
  std::ranges::copy_if(guesses_, std::back_inserter(stats.notes),
                       [](const std::string& note) { return !note.empty(); });
  if (at_zero_ > 0)
    stats.notes.push_back(
        fmt::format("rows at exactly 0, 0 count as lost, since trackers write that for a blink: {}", at_zero_));
  std::vector<std::string> unwatched;
  for (size_t i = 0; i < media_.size(); ++i) {
    if (!items_.contains(i) || items_.at(i).item.gaze_points == 0) unwatched.push_back(media_[i].path.filename());
  }
  if (!unwatched.empty()) stats.notes.push_back("media without gaze are left out: " + ListSome(unwatched));
  if (!unmatched_.empty()) {
    stats.notes.push_back("gaze without media is left out: " +
                          ListSome(std::vector(unmatched_.begin(), unmatched_.end())));
  }
  return stats;
}

absl::Status DatasetLoader::NoGazeError() const {
  if (items_.empty() && !unmatched_.empty()) {
    return InvalidArgument(
        "no stimulus of the tables ({}) is the name of a file here, such as {}; rename the files, or "
        "give another --stimulus-column",
        ListSome(std::vector(unmatched_.begin(), unmatched_.end())), media_.front().path.filename().native());
  }
  return InvalidArgument(
      "there is no usable gaze in {}: {} rows have no position, {} are off the picture and {} have no stimulus or "
      "time; check that the columns are filled, and --eye",
      ListSome(table_names_), stats_.lost + at_zero_, stats_.off_picture, stats_.outside_time);
}

}  // namespace fovea
