#include "client/cli/points/locate.h"

#include <cmath>

#include "client/cli/drawing/distance_picture.h"
#include "client/cli/input/open_input.h"
#include "client/cli/input/stream_frames.h"
#include "fovea/wire/convert.h"
#include "src/base/pending_file.h"
#include "src/render/thread_budget.h"
#include "src/runtime/worker_pool.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

// Prints the answers against the rows of the user's table, or for stored points against the points themselves.
class LocationPrinter {
 public:
  LocationPrinter(const MemorizedRows& table, bool video, Console& console)
      : table_(table), video_(video), console_(console) {}

  bool empty() const { return !started_; }

  absl::Status Print(const v1::FramePoints& answer) {
    if (!table_.rows.empty() && answer.points_size() != table_.response.qualities_size()) {
      return absl::InternalError("the server did not answer for each point");
    }
    if (!std::exchange(started_, true))
      console_.Result(fmt::format("{}x,y,found_x,found_y,confidence", video_ ? "frame,t," : ""));
    for (size_t i = 0; i < table_.rows.size(); ++i) {
      const std::optional<int> index = table_.indices[i];
      PrintRow(answer.frame(), table_.rows[i].x, table_.rows[i].y, index ? &answer.points(*index) : nullptr);
    }
    if (table_.rows.empty()) {
      for (const v1::LocatedPoint& point : answer.points())
        PrintRow(answer.frame(), point.remembered_x(), point.remembered_y(), &point);
    }
    return console_.CheckResultsAreRead();
  }

 private:
  void PrintRow(const v1::FrameStatus& frame, double x, double y, const v1::LocatedPoint* point) {
    const bool found = point != nullptr && point->found();
    CsvRow row;
    if (video_) row.Integer(frame.index()).Number(frame.time_seconds(), 3);
    for (const double given : {x, y}) row.Number(given, given == std::round(given) ? 0 : 3);
    row.Number(found ? point->x() : NAN, 2).Number(found ? point->y() : NAN, 2);
    console_.Result(row.Number(point != nullptr ? point->confidence() : NAN, 3).Line());
  }

  const MemorizedRows& table_;
  const bool video_;
  Console& console_;
  bool started_ = false;
};

absl::StatusOr<int> DistancePointIndex(const LocateTask& task, const MemorizedRows& table, const MediaInfo& target) {
  if (!target.still) return InvalidArgument("--distance-image takes a still as the target, not a video");
  for (const std::string& input : {task.reference, task.target, task.points.string()}) {
    FOVEA_RETURN_IF_ERROR(CheckSparesInput(task.distance_image, input));
  }
  const size_t row = task.distance_point - 1;
  if (table.rows.empty()) return row;
  if (row < table.rows.size() && table.indices[row]) return *table.indices[row];
  return InvalidArgument("--distance-point is {}, but that is no usable row of the {} in {}", task.distance_point,
                         table.rows.size(), task.points.string());
}

absl::Status WriteDistanceImage(const std::filesystem::path& file, const Picture& target, const v1::FramePoints& answer,
                                int index) {
  if (answer.distance_images().empty() || index >= answer.points_size()) {
    return absl::InternalError("the server sent no distance image");
  }
  FOVEA_ASSIGN_OR_RETURN(const std::string png,
                         DistancePicture(target, answer.distance_images(0), answer.points(index)));
  return WriteWholeFile(file, png);
}

}  // namespace

absl::Status LocatePoints(const LocateTask& task, const CommandContext& context) {
  v1::LocateRequest::Open open;
  v1::PointSearch& search = *open.mutable_search() = task.search;
  MemorizedRows table;
  if (task.points.empty()) {
    search.set_name(task.reference);
  } else {
    FOVEA_ASSIGN_OR_RETURN(
        table, MemorizeTable({.picture = task.reference, .points = task.points, .table = task.table}, context));
    search.mutable_remembered()->Swap(table.response.mutable_remembered());
  }

  const ThreadBudget budget = ThreadBudget::For(context.threads, AvailableCores());
  std::atomic<bool> done = false;
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<MediaReader> reader,
                         OpenInput(task.target, context, budget.decoder_threads, done));
  const MediaInfo info = reader->info();
  const bool draws = !task.distance_image.empty();
  if (draws) {
    FOVEA_ASSIGN_OR_RETURN(const int index, DistancePointIndex(task, table, info));
    open.add_distance_images(index);
  }
  const OverloadPolicy overload = DefaultOverloadPolicy(task.target, info);
  open.set_overload(OverloadFor(overload));
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<LocateStream> stream, LocateStream::Open(context.connection, open));

  LocationPrinter printer(table, !info.still, context.console);
  const StreamingResult result =
      StreamFrames(*reader, *stream,
                   {.overload = overload,
                    .frames_at_once = budget.frames_at_once,
                    .keep_pictures = draws,
                    .stop_reading = [&] { done = true; }},
                   [&](const TimedPicture& timed, v1::FramePoints& answer) {
                     FOVEA_RETURN_IF_ERROR(WithContext(FromProto(answer.frame().error()), DisplayName(task.target)));
                     if (answer.frame().skipped()) return absl::OkStatus();
                     if (draws) {
                       FOVEA_RETURN_IF_ERROR(WriteDistanceImage(task.distance_image, timed.picture, answer,
                                                                static_cast<int>(open.distance_images(0))));
                     }
                     return printer.Print(answer);
                   });
  FOVEA_RETURN_IF_ERROR(result.answers);
  FOVEA_RETURN_IF_ERROR(result.source);
  if (context.interrupted && !info.live) return absl::CancelledError("interrupted; the table is incomplete");
  return printer.empty() ? InvalidArgument("{}: it gave no frame", DisplayName(task.target)) : absl::OkStatus();
}

}  // namespace fovea
