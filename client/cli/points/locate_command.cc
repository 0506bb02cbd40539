#include <cmath>

#include <opencv2/imgproc.hpp>

#include "client/cli/command.h"
#include "client/cli/drawing/overlay_painter.h"
#include "client/cli/input/open_input.h"
#include "client/cli/input/stream_frames.h"
#include "client/cli/points/memorize.h"
#include "fovea/frame/render.h"
#include "fovea/localize/locate.h"
#include "fovea/wire/convert.h"
#include "src/base/pending_file.h"
#include "src/media/still/png_writer.h"
#include "src/payload/points.h"
#include "src/render/thread_budget.h"
#include "src/runtime/worker_pool.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

struct LocateTask {
  std::string reference;         // A picture; or, without `points`, the name of stored points.
  std::filesystem::path points;  // May be empty.
  TableOptions table = kPointTableOptions;
  std::string target;
  bool log_polar = false;
  v1::PointSearch search;                // All but the points.
  std::filesystem::path distance_image;  // A PNG to write; may be empty.
  int distance_point = 1;                // Its point, counted from 1.
};

// Prints a row for each row of the user's table, or for each stored point.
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
  return InvalidArgument("--distance-point is {}, but that is not a usable row of the {} in {}", task.distance_point,
                         table.rows.size(), task.points.string());
}

// A PNG of the target beside a point's distance image, with the point marked on both if it was found.
absl::StatusOr<std::string> DistancePicture(const Picture& target, const v1::DistanceImage& image,
                                            const v1::LocatedPoint& point) {
  FOVEA_ASSIGN_OR_RETURN(const cv::Mat1b nearness, FromProto(image));
  cv::Mat3b heat;
  cv::applyColorMap(nearness, heat, cv::COLORMAP_INFERNO);
  OverlayMarks marks;
  if (point.found()) marks.points.push_back({{point.x(), point.y()}, ""});
  std::array<cv::Mat3b, 2> panels = {Render(target, nearness.size()), heat};
  for (cv::Mat3b& panel : panels) PaintStill(marks, target.geometry.DisplaySize(), panel);
  cv::Mat3b both;
  cv::hconcat(panels[0], panels[1], both);
  return EncodePng(both);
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

// Prints a row for each point, and for a video for each frame too.
absl::Status LocatePoints(const LocateTask& task, const CommandContext& context) {
  v1::LocateRequest::Open open;
  v1::PointSearch& search = *open.mutable_search() = task.search;
  if (task.log_polar) search.mutable_sensor();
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
  return printer.empty() ? InvalidArgument("{}: it has no frames", DisplayName(task.target)) : absl::OkStatus();
}

}  // namespace

Command AddLocateCommand(CLI::App& parent) {
  const auto task = std::make_shared<LocateTask>();
  v1::PointSearch& search = task->search;
  search.set_method(v1::LOCATE_METHOD_VERIFIED);
  search.set_min_confidence(LocateOptions().min_confidence);
  CLI::App* app = AddCommand(parent, "locate",
                             "Find points of one picture in another, or through a video\n"
                             "It prints CSV: where each point was found, and with what confidence",
                             "# Find the points of photo.jpg that points.csv lists, in a video\n"
                             "fovea locate photo.jpg clip.mp4 --points points.csv");
  app->add_option("REFERENCE", task->reference,
                  "The picture that --points refers to, or the name under which 'fovea memorize' stored points")
      ->required();
  app->add_option("TARGET", task->target,
                  "Where to look: a photo, a video, a camera, a stream URL, or - for standard input")
      ->required();
  app->add_option("--points", task->points, kPointTableHelp)->type_name("FILE");
  AddChoiceFlag<v1::LocateMethod>(
      *app, "--method", [&search](auto method) { search.set_method(method); },
      {{"verified", v1::LOCATE_METHOD_VERIFIED}, {"paper", v1::LOCATE_METHOD_PAPER}},
      "paper takes the nearest match of filter responses, after Rao and Ballard; verified also checks each match")
      ->default_str("verified");
  app->add_option_function<float>(
         "--min-confidence", [&search](float confidence) { search.set_min_confidence(confidence); },
         "A point with a lower confidence counts as not found; 0 gives the best guess")
      ->check(RealRange(0.0, 1.0))
      ->default_str(fmt::format("{}", search.min_confidence()));
  AddChoiceFlag<bool>(*app, "--sensor", &task->log_polar, {{"uniform", false}, {"log-polar", true}},
                      "log-polar sees TARGET like a retina, sharp only near the centre");
  CLI::Option* image = app->add_option("--distance-image", task->distance_image,
                                       "Write a PNG that shows how well each place in TARGET matches one point")
                           ->type_name("FILE");
  app->add_option("--distance-point", task->distance_point, "Which point that is, counted from 1")
      ->check(CLI::Range(1, 1 << 30))
      ->needs(image);
  AddTableFlags(*app, task->table);
  app->callback([task] {
    std::error_code missing;
    const bool is_path_or_url = task->reference.find('/') != std::string::npos;
    if (task->points.empty() && (is_path_or_url || std::filesystem::is_regular_file(task->reference, missing))) {
      throw CLI::ValidationError("--points", "it is required when REFERENCE is a picture");
    }
  });
  return {app, [task](const CommandContext& context) { return AllOrNothing(LocatePoints(*task, context)); }};
}

}  // namespace fovea
