#include <future>
#include <span>

#include "client/cli/command.h"
#include "client/cli/drawing/prediction_marks.h"
#include "client/cli/input/open_input.h"
#include "client/cli/input/stream_frames.h"
#include "client/cli/results/named_result.h"
#include "client/cli/trajectories/anticipation_output.h"
#include "client/cli/trajectories/track_batches.h"
#include "fovea/client/trajectories.h"
#include "fovea/wire/convert.h"
#include "src/render/thread_budget.h"
#include "src/runtime/worker_pool.h"

namespace fovea {
namespace {

struct AnticipateTask {
  std::string input;  // A table of tracks, or anything that MediaReader opens.
  v1::AnticipateRequest::Open open;
  TrackTableOptions tables;
  // Each is optional.
  std::filesystem::path gaze;
  std::filesystem::path index;
  std::filesystem::path overlay;
};

absl::Status AnticipateTable(const AnticipateTask& task, const CommandContext& context) {
  if (!task.overlay.empty()) return InvalidArgument("--overlay takes a video as the input, not a table");
  FOVEA_ASSIGN_OR_RETURN(TrackTable table, TrackTable::Open(task.input, task.tables));
  FOVEA_ASSIGN_OR_RETURN(AnticipationOutput output,
                         AnticipationOutput::Open(task.gaze, task.index, task.tables, table.has_z(), context.console));
  v1::AnticipateRequest::Open open = task.open;
  open.set_space(SpaceOf(table));
  FOVEA_ASSIGN_OR_RETURN(SampleStream stream, SampleStream::Open(context.connection, open));
  const auto print = [&](const std::vector<TrackRow>& rows, const std::shared_ptr<v1::AnticipatedBalls>& answer) {
    for (int i = 0; i < answer->balls_size(); ++i) output.Add(rows[i], answer->balls(i));
    return output.Flush();
  };
  // One batch is printed while the server works on the next.
  std::future<absl::Status> printing;
  const auto printed = [&] { return printing.valid() ? printing.get() : absl::OkStatus(); };
  const auto forecast = [&](std::span<const TrackRow> rows, v1::BallSamples batch) {
    FOVEA_ASSIGN_OR_RETURN(auto answer, stream.Anticipate(std::move(batch)));
    FOVEA_RETURN_IF_ERROR(printed());
    printing = std::async(context.threads > 1 ? std::launch::async : std::launch::deferred, print,
                          std::vector(rows.begin(), rows.end()), std::move(answer));
    return absl::OkStatus();
  };
  const absl::Status read = ForEachTrackBatch(table, /*file_number=*/0, forecast);
  FOVEA_RETURN_IF_ERROR(printed());
  FOVEA_RETURN_IF_ERROR(read);
  return output.Finish();
}

// A hidden ball is drawn, and has a gaze on it, but it gets no row.
void AddFrameBalls(const v1::AnticipatedBalls& answer, AnticipationOutput& output, OverlayMarks& marks) {
  const v1::FrameStatus& frame = answer.frame();
  for (const v1::Ball& ball : answer.balls()) {
    const v1::BallVector& at = ball.position();
    output.Add({std::to_string(ball.track()), frame.index(), frame.time_seconds(), at.x(), at.y(), 0, ball.radius()},
               ball, /*printed=*/ball.has_position() && ball.use() != v1::SAMPLE_USE_MISSING);
    AddBallMarks(ball, {static_cast<int>(frame.width()), static_cast<int>(frame.height())}, marks);
  }
}

absl::Status AnticipateVideo(const AnticipateTask& task, const CommandContext& context) {
  constexpr int kDrawnPathPoints = 8;
  FOVEA_ASSIGN_OR_RETURN(AnticipationOutput output, AnticipationOutput::Open(task.gaze, task.index, task.tables,
                                                                             /*has_z=*/false, context.console));
  const ThreadBudget budget = ThreadBudget::For(context.threads, AvailableCores());
  std::atomic<bool> done = false;
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<MediaReader> reader,
                         OpenInput(task.input, context, budget.decoder_threads, done));
  const MediaInfo info = reader->info();
  if (info.still) return InvalidArgument("{} is a still, and balls are found by their motion", DisplayName(task.input));
  const OverloadPolicy overload = DefaultOverloadPolicy(task.input, info);
  v1::AnticipateRequest::Open open = task.open;
  open.set_overload(OverloadFor(overload));
  std::unique_ptr<NamedResult> overlay_result;
  std::unique_ptr<OverlayWriter> overlay;
  if (!task.overlay.empty()) {
    FOVEA_ASSIGN_OR_RETURN(overlay_result, NamedResult::Open("--overlay", task.overlay, ".mp4", task.input,
                                                             context.console, /*grows=*/info.live));
    FOVEA_ASSIGN_OR_RETURN(overlay,
                           OverlayWriter::Open(task.overlay, *reader, budget.encoder_threads, reader->info().live));
    open.mutable_options()->set_trails(true);
    open.mutable_options()->mutable_forecast()->set_path_points(kDrawnPathPoints);
  }
  FOVEA_ASSIGN_OR_RETURN(const auto stream, AnticipateStream::Open(context.connection, open));

  const StreamingOptions streaming{.overload = overload,
                                   .frames_at_once = budget.frames_at_once,
                                   .keep_pictures = overlay != nullptr,
                                   .stop_reading = [&] { done = true; }};
  const StreamingResult result =
      StreamFrames(*reader, *stream, streaming, [&](const TimedPicture& timed, v1::AnticipatedBalls& answer) {
        FOVEA_RETURN_IF_ERROR(WithContext(FromProto(answer.frame().error()), DisplayName(task.input)));
        OverlayMarks marks;
        AddFrameBalls(answer, output, marks);
        if (overlay && !answer.frame().skipped()) FOVEA_RETURN_IF_ERROR(overlay->Write(timed, marks));
        return output.Flush();
      });
  // Ctrl-C is how a live input ends.
  if (!context.interrupted || !info.live) {
    FOVEA_RETURN_IF_ERROR(context.interrupted ? absl::CancelledError() : result.answers);
    FOVEA_RETURN_IF_ERROR(result.source);
  }
  if (overlay) {
    FOVEA_RETURN_IF_ERROR(
        overlay_result->Keep([&](const std::filesystem::path& name) { return overlay->Finish(name); },
                             KindOfResult(overlay_result->source(), info.live, /*read_to_end=*/true)));
  }
  return output.Finish();
}

// Prints a row for each sample, or for each ball that is found.
absl::Status Anticipate(const AnticipateTask& task, const CommandContext& context) {
  for (const std::filesystem::path& result : {task.index, task.overlay}) {
    for (const std::string& input : {task.input, task.gaze.string()}) {
      FOVEA_RETURN_IF_ERROR(CheckSparesInput(result, input));
    }
  }
  const absl::Status status =
      LooksLikeTrackTable(task.input) ? AnticipateTable(task, context) : AnticipateVideo(task, context);
  return !status.ok() && context.interrupted ? absl::CancelledError("interrupted; the table is incomplete") : status;
}

}  // namespace

Command AddAnticipateCommand(CLI::App& parent) {
  const auto task = std::make_shared<AnticipateTask>();
  v1::BallOptions& options = *task->open.mutable_options();
  v1::ForecastOptions& forecast = *options.mutable_forecast();
  CLI::App* app = AddCommand(parent, "anticipate",
                             "Forecast where a ball will be, and where it will bounce\n"
                             "It prints CSV, with a row for each position of a ball",
                             "# Find the balls in a video, and draw their forecasts on a copy of it\n"
                             "fovea anticipate clip.mp4 --overlay forecast.mp4 > forecasts.csv\n"
                             "# Forecast half a second ahead from measured positions\n"
                             "fovea anticipate tracks.csv --horizon 0.5 > forecasts.csv");
  app->add_option("INPUT", task->input, "A video, or a table with the columns track, t, x, y and optionally z")
      ->required();
  app->add_option_function<double>(
         "--horizon", [&forecast](double seconds) { forecast.set_horizon_seconds(seconds); },
         "How many seconds ahead to forecast")
      ->check(RealRange(0.0, 5.0))
      ->default_str("0.2");
  app->add_option("--model", *forecast.mutable_model(), "physics, paper-kalman, or one from 'fovea train trajectory'")
      ->type_name("NAME")
      ->default_str("physics");
  app->add_option("--overlay", task->overlay, "Also write an MP4 with the forecasts drawn on the video")
      ->type_name("FILE");
  AddSmallestBallFlag(*app, [&options](double share) { options.set_smallest_ball(share); });
  CLI::Option* gaze = app->add_option("--gaze", task->gaze,
                                      "Compare where fovea would look with a person's recorded gaze: a table with the "
                                      "columns t, x, y and optionally track")
                          ->type_name("FILE");
  app->add_option("--index", task->index, "Write that comparison as CSV, with a performance index for each track")
      ->needs(gaze)
      ->type_name("FILE");
  AddTrackTableFlags(*app, task->tables);
  return {app, [task](const CommandContext& context) { return AllOrNothing(Anticipate(*task, context)); }};
}

}  // namespace fovea
