#include <opencv2/imgproc.hpp>

#include "client/cli/command.h"
#include "client/cli/drawing/overlay_painter.h"
#include "client/cli/drawing/prediction_marks.h"
#include "client/cli/flags/analyses_flag.h"
#include "client/cli/input/open_input.h"
#include "client/cli/input/stream_frames.h"
#include "client/cli/results/result_folder.h"
#include "client/head/watcher.h"
#include "fovea/client/models.h"
#include "fovea/frame/render.h"
#include "fovea/wire/convert.h"
#include "src/base/random_id.h"
#include "src/media/write/writer.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

struct WatchTask {
  std::string video;
  std::filesystem::path out = "fovea-out";
  v1::PredictOptions options;  // Without a motor map, the head is calibrated first.
  std::vector<std::string> analyses = {"faces", "balls"};
  HeadOptions head;
  double span = 1.5;  // The video's size, in views.
  uint64_t seed = 1;
};

constexpr const char* kWatchedSuffix = ".watched.mp4";

// Draws what a head saw, with the overlay, beside the screen that it faced, with the outline of its view.
class WatchPainter {
 public:
  // I420, of one size for one head. `screen` is the part of the camera's wall to show.
  Picture Paint(const WatchedFrame& watched, const Camera& camera, cv::Rect screen, Timestamp time);

 private:
  OverlayPainter overlay_{cv::Matx34f::eye()};
  cv::Size panel_;  // For the screen. The first picture sets it.
};

// Dimmed outside the view, whose sides the lens bends.
cv::Mat3b ScreenWithView(const WatchedFrame& watched, const Camera& camera, cv::Rect screen, cv::Size size) {
  constexpr int kStepsASide = 6;
  const cv::Size2d view = watched.view.size();
  const std::array<cv::Point2d, 5> corners = {{{}, {view.width, 0}, {view.width, view.height}, {0, view.height}, {}}};
  std::vector<cv::Point> outline;
  for (int i = 0; i < 4 * kStepsASide; ++i) {
    const cv::Point2d from = corners[i / kStepsASide], to = corners[i / kStepsASide + 1];
    const cv::Point2d pixel = from + (to - from) * (i % kStepsASide) / kStepsASide;
    const cv::Point2d at = camera.OnWall(camera.lens().DirectionOf(pixel, watched.pose)) - cv::Point2d(screen.tl());
    outline.emplace_back(cvRound(at.x * size.width / screen.width), cvRound(at.y * size.height / screen.height));
  }
  cv::Mat3b bright, picture;
  cv::resize(camera.wall()(screen), bright, size);
  bright.convertTo(picture, CV_8U, 0.5);
  cv::Mat1b seen(size, 0);
  cv::fillPoly(seen, outline, 255);
  bright.copyTo(picture, seen);
  cv::polylines(picture, outline, /*isClosed=*/true, cv::Scalar::all(255), 1, cv::LINE_AA);
  return picture;
}

Picture WatchPainter::Paint(const WatchedFrame& watched, const Camera& camera, cv::Rect screen, Timestamp time) {
  constexpr int kMinHeight = 360;
  const double zoom = std::max(1.0, 1.0 * kMinHeight / watched.view.rows);
  cv::Mat3b view;
  cv::resize(watched.view, view, {}, zoom, zoom);
  OverlayMarks marks = MarksOf(watched.prediction, FromProto(watched.prediction.map()).value_or(Map()));
  marks.gaze.reset();
  marks.fixations.clear();
  OverlayPlanes planes;
  cv::split(view, planes.data());
  overlay_.Paint(marks, watched.view.size(), time, planes);
  cv::merge(planes.data(), planes.size(), view);
  cv::drawMarker(view, cv::Point(view.size()) / 2, cv::Scalar::all(255), cv::MARKER_CROSS, view.rows / 24);

  if (panel_.empty()) panel_ = {cvRound(view.rows * std::clamp(screen.size().aspectRatio(), 0.25, 4.0)), view.rows};
  cv::Mat3b both;
  cv::hconcat(view, ScreenWithView(watched, camera, screen, panel_), both);
  return RenderI420(Picture::FromMat(both), both.size(), ColorMatrix::kBt709);
}

// An open stream keeps its motor map, so a temporary one is deleted as soon as the stream is open.
absl::StatusOr<Watcher> StartWatcher(const WatchTask& task, cv::Size video, const CommandContext& context) {
  v1::PredictOptions options = task.options;
  const cv::Rect screen = ScreenFor(task.head, video, task.span);
  const auto start = [&] { return Watcher::Start(context.connection, options, task.head, screen, task.seed); };
  if (!options.decision().motor_map().empty()) return start();
  const std::string name = "watch-" + RandomId();
  FOVEA_RETURN_IF_ERROR(WithContext(CalibrateOnPattern(context.connection, task.head, name, task.seed),
                                    "cannot calibrate the head, so name a --motor-map"));
  options.mutable_decision()->set_motor_map(name);
  absl::StatusOr<Watcher> watcher = start();
  FOVEA_RETURN_IF_ERROR(DeleteAllVersions(context.connection, name));
  return watcher;
}

std::string WatchedFrameRow(const WatchedFrame& watched, Watcher& watcher) {
  const v1::FrameStatus& frame = watched.prediction.frame();
  const v1::GazeDecision& decision = watched.prediction.decision();
  const cv::Point2d centre =
      watcher.InVideo(cv::Point2d(watched.view.cols - 1, watched.view.rows - 1) / 2, watched.pose);
  const cv::Point2d target = watcher.InVideo({decision.x(), decision.y()}, watched.pose);
  CsvRow row;
  row.Integer(frame.index()).Number(frame.time_seconds(), 3).Number(centre.x, 1).Number(centre.y, 1);
  row.Text(ReasonName(decision.reason())).Number(target.x, 1).Number(target.y, 1);
  row.Integer(frame.reset() == v1::RESET_CUT ? 1 : 0);
  const v1::Motion& by = decision.saccade().move().by();
  for (const double turn : {by.pan(), by.tilt()}) {
    row.Number(decision.saccade().has_move() ? std::optional(turn) : std::nullopt, 4);
  }
  return row.Line();
}

// Lets a simulated head watch a video. Prints where it looked, and writes what it saw to STEM.watched.mp4.
absl::Status WatchVideo(const WatchTask& task, const CommandContext& context) {
  FOVEA_ASSIGN_OR_RETURN(const OutputLayout layout, LayoutOf(task.out, {kWatchedSuffix}));
  const std::vector<Source> sources = ListSources({task.video}, layout, &context.console);
  if (sources.size() != 1) return InvalidArgument("{} holds several videos; name one", task.video);
  const Source& source = sources.front();
  FOVEA_RETURN_IF_ERROR(WithContext(source.error, source.label));
  const std::atomic<bool> done = false;
  FOVEA_ASSIGN_OR_RETURN(const auto reader, OpenInput(source.location, context, /*threads=*/1, done));
  const MediaInfo info = reader->info();
  if (info.still) return InvalidArgument("{} is a still; give a video", source.label);
  FOVEA_ASSIGN_OR_RETURN(const auto folder, ResultFolder::Open(layout, sources, context.console));
  FOVEA_ASSIGN_OR_RETURN(const auto results, folder->Start(source, /*grow=*/source.IsStream()));
  FOVEA_ASSIGN_OR_RETURN(const auto writer,
                         VideoWriter::Open(results->PathOf(kWatchedSuffix), reader->KeepSound(),
                                           {.recording = source.IsStream(), .icc_profile = info.icc_profile}));

  absl::StatusOr<std::optional<TimedPicture>> next = reader->Next();
  FOVEA_RETURN_IF_ERROR(next.status());
  if (!next->has_value()) return InvalidArgument("{}: it has no frames", source.label);
  FOVEA_ASSIGN_OR_RETURN(Watcher watcher, StartWatcher(task, (*next)->picture.geometry.DisplaySize(), context));

  context.console.Result("frame,t,x,y,reason,target_x,target_y,cut,move_pan,move_tilt");
  WatchPainter painter;
  for (; next.ok() && next->has_value(); next = reader->Next()) {
    const Timestamp time = (*next)->time;
    FOVEA_ASSIGN_OR_RETURN(const WatchedFrame watched, watcher.Watch(**next));
    context.console.Result(WatchedFrameRow(watched, watcher));
    FOVEA_RETURN_IF_ERROR(writer->Write({painter.Paint(watched, watcher.camera(), watcher.screen(), time), time}));
    context.console.Progress(source.label, ShareDone(info, time),
                             fmt::format("{} frames", watched.prediction.frame().index() + 1));
  }
  if (context.interrupted && !source.IsStream()) return absl::CancelledError("interrupted; no video was written");
  const absl::Status finished =
      results->Keep(KindOfResult(source, info.live, next.ok() && !context.interrupted),
                    {{kWatchedSuffix, [&](const auto& name) { return writer->Finish(name); }}});
  for (const std::string& note : writer->notes()) context.console.Say(fmt::format("{}: {}", source.label, note));
  for (const std::string& file : results->kept()) context.console.Say("wrote " + file);
  return next.ok() ? finished : next.status();
}

}  // namespace

Command AddWatchCommand(CLI::App& saccade) {
  const auto task = std::make_shared<WatchTask>();
  CLI::App* app = AddCommand(saccade, "watch",
                             "Let a simulated pan-tilt camera follow the action in a video\n"
                             "It prints where the camera pointed as CSV, and writes what it saw to NAME.watched.mp4",
                             "# Write fovea-out/clip.watched.mp4\n"
                             "fovea saccade watch clip.mp4 > watched.csv");
  app->add_option("VIDEO", task->video, "The video, which plays on a screen in front of the camera")->required();
  app->add_option("--out", task->out, "The folder for the result")->type_name("DIR");
  AddModelFlag(*app, *task->options.mutable_model());
  AddListFlag(*app, "--analyses", task->analyses, {"faces", "balls", "map"},
              "What to look for; the gaze map is always used");
  AddDecisionFlags(*app, task->options,
                   "A motor map from 'fovea saccade simulate'; without one, the camera is calibrated first");
  AddBallFlags(*app, *task->options.mutable_balls());
  app->add_option("--span", task->span, "The screen's size, as a multiple of the camera's view")
      ->check(RealRange(0.5, 2.6));
  app->add_option("--seed", task->seed, "The random seed; the same seed gives the same result");
  AddHeadFlags(*app, task->head);
  app->callback([task] {
    RequireValid(task->head.Validate());
    AskFor("map", task->options);
    for (const std::string& name : task->analyses) AskFor(name, task->options);
  });
  return {app, [task](const CommandContext& context) { return AllOrNothing(WatchVideo(*task, context)); }};
}

}  // namespace fovea
