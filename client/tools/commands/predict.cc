#include "client/tools/commands/predict.h"

#include <algorithm>

#include "client/tools/drawing/live_overlay.h"
#include "client/tools/drawing/prediction_marks.h"
#include "client/tools/feeding/each_source.h"
#include "client/tools/feeding/feed.h"
#include "client/tools/feeding/inputs.h"
#include "client/tools/feeding/open_input.h"
#include "client/tools/feeding/outputs.h"
#include "client/tools/feeding/still_call.h"
#include "fovea/client/client.h"
#include "fovea/wire/map.h"
#include "fovea/wire/status.h"

namespace fovea {
namespace {

absl::StatusOr<std::unique_ptr<PredictStream>> OpenStream(const PredictTask& task, const Workspace& workspace,
                                                          bool still, Pace pace) {
  v1::PredictRequest::Open open;
  *open.mutable_options() = task.options;
  if (still) SuitFacesToStill(*open.mutable_options()->mutable_faces());
  open.set_overload(OverloadFor(pace));
  return PredictStream::Open(workspace.connection, open);
}

// Null if the task wants none.
absl::StatusOr<std::unique_ptr<LiveOverlay>> OpenLiveOverlay(const PredictTask& task, const Source& source, Pace pace,
                                                             const Workspace& workspace, std::function<void()> left) {
  if (task.live == LiveView::kNone) return nullptr;
  const bool skips = pace != Pace::kEveryFrame;
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<Viewer> viewer, task.live == LiveView::kWindow
                                                             ? Viewer::InWindow("fovea: " + source.label, skips)
                                                             : Viewer::AtStandardOutput(skips));
  return std::make_unique<LiveOverlay>(std::move(viewer), skips, workspace.interrupted, std::move(left));
}

// Counts an input's answers, for the progress bar and the closing line.
class Tally {
 public:
  void Count(const v1::FrameStatus& frame) {
    ++frames_;
    skipped_ += frame.skipped() ? 1 : 0;
  }

  bool empty() const { return frames_ == skipped_; }

  std::string Text() const {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    return fmt::format("{} frames{}, {:.0f} a second", frames_,
                       skipped_ > 0 ? fmt::format(" ({} skipped)", skipped_) : "",
                       static_cast<double>(frames_) / elapsed.count());
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int64_t frames_ = 0;
  int64_t skipped_ = 0;
};

absl::Status WriteStill(PredictionFiles& files, const TimedPicture& still, v1::Prediction prediction,
                        Console& console) {
  FOVEA_RETURN_IF_ERROR(files.Add(still, std::move(prediction)));
  const absl::Status status = files.Finish();
  for (const std::string& name : files.names()) console.Result(name);
  return status;
}

absl::Status PredictStill(const Source& source, MediaReader& reader, const PredictTask& task, const StillCall& call,
                          const Workspace& workspace) {
  if (task.live != LiveView::kNone) {
    return InvalidArgument("it is a still, which has no live overlay; leave out --live and --show");
  }
  FOVEA_ASSIGN_OR_RETURN(PredictionFiles files, PredictionFiles::Open(task.out / source.stem, task.kinds, reader, 1));
  absl::StatusOr<StillCall::Answer> answer = call.Ask(reader);
  if (workspace.interrupted && !source.IsStream()) return absl::CancelledError("interrupted; nothing was written");
  FOVEA_RETURN_IF_ERROR(answer.status());
  return WriteStill(files, answer->still, std::move(answer->prediction), workspace.console);
}

// `done` makes the reader end.
absl::Status PredictVideo(const Source& source, MediaReader& reader, std::atomic<bool>& done, const std::string& stem,
                          const PredictTask& task, ThreadPlan plan, const Workspace& workspace) {
  const MediaInfo info = reader.info();
  const Pace pace = task.pace.value_or(UsualPace(source, info));
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<PredictStream> stream,
                         OpenStream(task, workspace, /*still=*/false, pace));
  FOVEA_ASSIGN_OR_RETURN(PredictionFiles files,
                         PredictionFiles::Open(stem, task.kinds, reader, plan.encoder_threads, source.IsStream()));
  std::atomic<bool> viewer_left = false;
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<LiveOverlay> live,
                         OpenLiveOverlay(task, source, pace, workspace, [&] { done = viewer_left = true; }));

  Tally tally;
  const FeedResult result =
      Feed(reader, *stream,
           {.pace = pace,
            .limits = {.frames = plan.frames_at_once, .keep_pictures = task.kinds.overlay || live},
            .stop_reading = [&] { done = true; }},
           [&](const TimedPicture& timed, v1::Prediction& prediction) {
             FOVEA_RETURN_IF_ERROR(FromProto(prediction.frame().error()));
             tally.Count(prediction.frame());
             workspace.console.Progress(source.label, ShareDone(info, timed.time), tally.Text());
             if (live && !prediction.frame().skipped()) {
               live->Show(timed, MarksOf(prediction, FromProto(prediction.map()).value_or(Map())));
             }
             return files.Add(timed, std::move(prediction));
           });

  const absl::Status shown = live ? live->Finish() : absl::OkStatus();
  if (viewer_left && shown.ok()) workspace.console.Say(fmt::format("{}: the viewer has closed", source.label));

  // A file can be read again, so a part of it is not worth keeping. What came from a stream cannot.
  if (!source.IsStream()) {
    if (workspace.interrupted) return absl::CancelledError("interrupted; nothing was written");
    if (viewer_left) {
      workspace.console.Say(fmt::format("{}: stopped early, so nothing was written", source.label));
      return shown;
    }
    FOVEA_RETURN_IF_ERROR(result.answers);
  }
  absl::Status status = result.answers.ok() ? result.source : result.answers;
  status.Update(shown);
  if (tally.empty()) return status.ok() ? InvalidArgument("it gave no frame") : status;
  // A part must not replace what may be whole.
  const bool part = source.IsStream() && task.kinds.any() && (!status.ok() || workspace.interrupted || viewer_left);
  if (!part || !HasResults(stem, PredictionFiles::Suffixes())) {
    status.Update(files.Finish());
  } else if (workspace.interrupted) {
    status.Update(absl::CancelledError("interrupted; the earlier results stay as they are"));
  }
  workspace.console.Say(fmt::format("{}: {}", source.label, tally.Text()));
  for (const std::string& name : files.names()) {
    task.live == LiveView::kStandardOutput ? workspace.console.Say("wrote " + name) : workspace.console.Result(name);
  }
  return status;
}

absl::Status PredictOne(const Source& source, const PredictTask& task, const StillCall& still_call, ThreadPlan plan,
                        const Workspace& workspace) {
  FOVEA_RETURN_IF_ERROR(source.error);
  std::atomic<bool> done = false;
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<MediaReader> reader,
                         OpenInput(source.location, workspace, plan.decoder_threads, done));
  if (reader->info().still) return PredictStill(source, *reader, task, still_call, workspace);
  const auto predict = [&](const std::string& stem) {
    return PredictVideo(source, *reader, done, stem, task, plan, workspace);
  };
  if (!source.IsStream() || !task.kinds.any()) return predict(task.out / source.stem);
  return Record(source, {task.out, PredictionFiles::Suffixes()}, /*may_replace=*/!reader->info().live,
                workspace.console, predict);
}

}  // namespace

absl::StatusOr<bool> Predict(const PredictTask& task, const Workspace& workspace) {
  // A trial, so that a wrong model is reported once. It also tells how far stills may shrink.
  FOVEA_ASSIGN_OR_RETURN(auto trial, OpenStream(task, workspace, /*still=*/true, Pace::kEveryFrame));
  const StillCall still_call = {workspace.connection, task.options, trial->info().long_side()};
  trial.reset();
  const std::vector<Source> sources = ListSources(task.inputs, {task.out, PredictionFiles::Suffixes()});
  if (task.live != LiveView::kNone && sources.size() > 1) {
    return InvalidArgument("a live overlay shows one input, not {}; give each a command of its own", sources.size());
  }
  if (task.kinds.any()) {
    FOVEA_RETURN_IF_ERROR(PrepareOutputs(sources, task.out, workspace.console));
  }
  const auto write_tables = [&](const Source& source, v1::Prediction prediction) {
    FOVEA_ASSIGN_OR_RETURN(PredictionFiles files, PredictionFiles::OpenTables(task.out / source.stem, task.kinds));
    return WriteStill(files, {}, std::move(prediction), workspace.console);
  };
  const PredictionWork by_prediction = {still_call, write_tables};
  const bool draws = task.kinds.overlay || task.live != LiveView::kNone;
  return ForEachSource(
      sources, workspace, draws,
      [&](const Source& source, ThreadPlan plan) { return PredictOne(source, task, still_call, plan, workspace); },
      draws ? nullptr : &by_prediction);
}

}  // namespace fovea
