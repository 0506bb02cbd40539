#include "client/cli/predict/predict.h"

#include "client/cli/drawing/prediction_marks.h"
#include "client/cli/input/each_source.h"
#include "client/cli/input/open_input.h"
#include "client/cli/input/stream_frames.h"
#include "client/cli/predict/live_overlay.h"

namespace fovea {
namespace {

absl::StatusOr<std::unique_ptr<PredictStream>> OpenStream(const PredictTask& task, const CommandContext& context,
                                                          bool still, OverloadPolicy overload) {
  v1::PredictRequest::Open open;
  *open.mutable_options() = task.options;
  open.set_stills(still);
  open.set_overload(OverloadFor(overload));
  return PredictStream::Open(context.connection, open);
}

// Null if the task wants none.
absl::StatusOr<std::unique_ptr<LiveOverlay>> OpenLiveOverlay(const PredictTask& task, const Source& source,
                                                             OverloadPolicy overload, const CommandContext& context,
                                                             std::function<void()> left) {
  if (task.live == LiveView::kNone) return nullptr;
  const bool skips = overload != OverloadPolicy::kEveryFrame;
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<Viewer> viewer, task.live == LiveView::kWindow
                                                             ? Viewer::InWindow("fovea: " + source.label, skips)
                                                             : Viewer::AtStandardOutput(skips));
  return std::make_unique<LiveOverlay>(std::move(viewer), skips, context.interrupted, std::move(left));
}

// Counts an input's answers, for the progress bar and the closing line.
class FrameCounter {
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

absl::Status WriteStill(const Source& source, PredictionFiles& files, const TimedPicture& still,
                        v1::Prediction prediction, const PredictTask& task, Console& console) {
  if (IsStandardOutput(task.out)) files.PrintTo(console);
  FOVEA_RETURN_IF_ERROR(files.Add(still, std::move(prediction)));
  const absl::Status status = files.Keep(KindOfResult(source, /*live=*/false, /*read_to_end=*/true));
  for (const std::string& name : files.names()) console.Result(name);
  return status;
}

absl::Status PredictStill(const Source& source, MediaReader& reader, ResultFolder* folder, const PredictTask& task,
                          const StillCall& call, const CommandContext& context) {
  if (task.live != LiveView::kNone) {
    return InvalidArgument("it is a still, which has no live overlay; leave out --live and --show");
  }
  FOVEA_ASSIGN_OR_RETURN(PredictionFiles files, PredictionFiles::Open(folder, source, task.kinds, reader, 1));
  absl::StatusOr<StillCall::Answer> answer = call.Ask(reader);
  if (context.interrupted && !source.IsStream()) return absl::CancelledError("interrupted; nothing was written");
  FOVEA_RETURN_IF_ERROR(answer.status());
  return WriteStill(source, files, answer->still, std::move(answer->prediction), task, context.console);
}

// `done` makes the reader end.
absl::Status PredictVideo(const Source& source, MediaReader& reader, std::atomic<bool>& done, ResultFolder* folder,
                          const PredictTask& task, ThreadBudget budget, const CommandContext& context) {
  const MediaInfo info = reader.info();
  const OverloadPolicy overload = task.overload.value_or(DefaultOverloadPolicy(source.location, info));
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<PredictStream> stream,
                         OpenStream(task, context, /*still=*/false, overload));
  FOVEA_ASSIGN_OR_RETURN(PredictionFiles files,
                         PredictionFiles::Open(folder, source, task.kinds, reader, budget.encoder_threads));
  if (IsStandardOutput(task.out)) files.PrintTo(context.console);
  std::atomic<bool> viewer_left = false;
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<LiveOverlay> live,
                         OpenLiveOverlay(task, source, overload, context, [&] { done = viewer_left = true; }));

  FrameCounter counter;
  const StreamingResult result =
      StreamFrames(reader, *stream,
                   {.overload = overload,
                    .frames_at_once = budget.frames_at_once,
                    .keep_pictures = task.kinds.overlay || live,
                    .stop_reading = [&] { done = true; }},
                   [&](const TimedPicture& timed, v1::Prediction& prediction) {
                     FOVEA_RETURN_IF_ERROR(FromProto(prediction.frame().error()));
                     counter.Count(prediction.frame());
                     context.console.Progress(source.label, ShareDone(info, timed.time), counter.Text());
                     if (live && !prediction.frame().skipped()) {
                       live->Show(timed, MarksOf(prediction, FromProto(prediction.map()).value_or(Map())));
                     }
                     return files.Add(timed, std::move(prediction));
                   });

  const absl::Status shown = live ? live->Finish() : absl::OkStatus();
  if (viewer_left && shown.ok()) context.console.Say(fmt::format("{}: the viewer has closed", source.label));

  // A file can be read again, so a part of it is not worth keeping. What came from a stream cannot.
  if (!source.IsStream()) {
    if (context.interrupted) return absl::CancelledError("interrupted; nothing was written");
    if (viewer_left) {
      context.console.Say(fmt::format("{}: stopped early, so nothing was written", source.label));
      return shown;
    }
    FOVEA_RETURN_IF_ERROR(result.answers);
  }
  absl::Status status = result.answers.ok() ? result.source : result.answers;
  status.Update(shown);
  if (counter.empty()) return status.ok() ? InvalidArgument("it has no frames") : status;
  const bool read_to_end = status.ok() && !context.interrupted && !viewer_left;
  status.Update(files.Keep(KindOfResult(source, info.live, read_to_end)));
  if (context.interrupted && task.kinds.any() && files.names().empty())
    status.Update(absl::CancelledError("interrupted"));
  for (const std::string& note : files.notes()) context.console.Say(fmt::format("{}: {}", source.label, note));
  context.console.Say(fmt::format("{}: {}", source.label, counter.Text()));
  for (const std::string& name : files.names()) {
    task.live == LiveView::kStandardOutput ? context.console.Say("wrote " + name) : context.console.Result(name);
  }
  return status;
}

absl::Status PredictOne(const Source& source, ResultFolder* folder, const PredictTask& task,
                        const StillCall& still_call, ThreadBudget budget, const CommandContext& context) {
  FOVEA_RETURN_IF_ERROR(source.error);
  std::atomic<bool> done = false;
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<MediaReader> reader,
                         OpenInput(source.location, context, budget.decoder_threads, done));
  if (reader->info().still) return PredictStill(source, *reader, folder, task, still_call, context);
  return PredictVideo(source, *reader, done, folder, task, budget, context);
}

}  // namespace

absl::StatusOr<bool> Predict(const PredictTask& task, const CommandContext& context) {
  // A trial stream reports a wrong model once, not for each input, and tells how far stills may be shrunk.
  FOVEA_ASSIGN_OR_RETURN(auto trial, OpenStream(task, context, /*still=*/true, OverloadPolicy::kEveryFrame));
  const StillCall still_call = {context.connection, task.options, trial->info().long_side()};
  trial.reset();
  const bool prints = IsStandardOutput(task.out);
  FOVEA_ASSIGN_OR_RETURN(const OutputLayout layout, LayoutOf(prints ? "." : task.out, PredictionFiles::Suffixes()));
  const std::vector<Source> sources = ListSources(task.inputs, layout, &context.console);
  if (prints && sources.size() > 1) {
    return InvalidArgument("the JSON lines do not name their input, so --out - takes one, not {}", sources.size());
  }
  if (task.live != LiveView::kNone && sources.size() > 1) {
    return InvalidArgument("a live overlay shows one input, not {}; give each a command of its own", sources.size());
  }
  std::unique_ptr<ResultFolder> folder;
  if (task.kinds.any()) {
    FOVEA_ASSIGN_OR_RETURN(folder, ResultFolder::Open(layout, sources, context.console));
  }
  const auto write_tables = [&](const Source& source, v1::Prediction prediction) {
    FOVEA_ASSIGN_OR_RETURN(PredictionFiles files, PredictionFiles::OpenTables(folder.get(), source, task.kinds));
    return WriteStill(source, files, {}, std::move(prediction), task, context.console);
  };
  const PredictionWork by_prediction = {still_call, write_tables};
  const bool draws = task.kinds.overlay || task.live != LiveView::kNone;
  return ForEachSource(
      sources, context, draws,
      [&](const Source& source, ThreadBudget budget) {
        return PredictOne(source, folder.get(), task, still_call, budget, context);
      },
      draws ? nullptr : &by_prediction);
}

}  // namespace fovea
