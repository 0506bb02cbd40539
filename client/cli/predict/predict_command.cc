#include "client/cli/command.h"
#include "client/cli/drawing/prediction_marks.h"
#include "client/cli/flags/analyses_flag.h"
#include "client/cli/input/each_source.h"
#include "client/cli/input/inputs.h"
#include "client/cli/input/open_input.h"
#include "client/cli/input/still_batch.h"
#include "client/cli/input/stream_frames.h"
#include "client/cli/predict/live_overlay.h"
#include "client/cli/predict/prediction_files.h"
#include "fovea/client/client.h"
#include "fovea/wire/convert.h"

namespace fovea {
namespace {

enum class LiveView { kNone, kStandardOutput, kWindow };

struct PredictTask {
  std::vector<std::string> inputs;
  std::filesystem::path out = "fovea-out";
  // As the flags give them. CompleteTask() works out `options` and `kinds` from these.
  std::vector<std::string> analyses = {"map", "fixations", "faces"};
  std::vector<std::string> write = {"jsonl", "overlay"};
  uint32_t fixations = 5;
  v1::PredictOptions options;
  PredictionFiles::Kinds kinds;
  bool kinds_chosen = false;        // By the user. Otherwise they follow an `out` that names a file or standard output.
  LiveView live = LiveView::kNone;  // Where the overlay goes as it is made. It takes a single input.
  std::optional<OverloadPolicy> overload;  // Unset for what suits each input.
};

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

// The kinds of file that a task writes, which are none if it prints. InvalidArgument if they do not fit its `out`.
absl::StatusOr<PredictionFiles::Kinds> KindsToWrite(const PredictTask& task) {
  using Kinds = PredictionFiles::Kinds;
  if (IsStandardOutput(task.out)) {
    if (task.live == LiveView::kStandardOutput) return InvalidArgument("--live - already uses standard output");
    if (!task.kinds_chosen || task.kinds == Kinds{.overlay = false}) return Kinds{.jsonl = false, .overlay = false};
    return InvalidArgument("standard output takes the JSON lines alone; --live - streams the overlay there");
  }
  FOVEA_ASSIGN_OR_RETURN(const OutputLayout layout, LayoutOf(task.out, PredictionFiles::Suffixes()));
  if (layout.file_name.empty()) return task.kinds;
  const Kinds named = PredictionFiles::KindOfSuffix(layout.suffixes.front());
  if (!task.kinds_chosen || task.kinds == named) return named;
  return InvalidArgument("{} is one file, which cannot hold what --write asks for; name a folder", task.out.string());
}

// Streams each input through the server, writes its files and prints their names. It reports an input that fails and
// goes on to the next; the result is then false. An error means that nothing could be done.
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

// Throws CLI::ValidationError.
void CompleteTask(PredictTask& task) {
  const auto writes = [&](const char* kind) { return std::ranges::count(task.write, kind) > 0; };
  task.kinds = {.jsonl = writes("jsonl"), .overlay = writes("overlay"), .maps = writes("maps")};
  const absl::StatusOr<PredictionFiles::Kinds> kinds = KindsToWrite(task);
  if (!kinds.ok()) throw CLI::ValidationError("--out", std::string(kinds.status().message()));
  task.kinds = *kinds;
  if (task.kinds.maps) AskFor("map", task.options);
  const bool draws = task.kinds.overlay || task.live != LiveView::kNone;
  // Fixations make the server compute the map anyway, and only the overlay needs it sent.
  if (!draws && std::ranges::count(task.analyses, "fixations") > 0) std::erase(task.analyses, "map");
  for (const std::string& name : task.analyses) AskFor(name, task.options);
  task.options.mutable_balls()->set_trails(draws);
  if (task.options.has_decision()) task.options.mutable_decision()->set_fixed_camera(true);
  task.options.set_max_fixations(task.fixations);
}

}  // namespace

Command AddPredictCommand(CLI::App& parent) {
  const auto task = std::make_shared<PredictTask>();
  CLI::App* app = AddCommand(parent, "predict",
                             "Predict where people look in videos and photos\n"
                             "For each input it writes a line of JSON for each frame (jsonl), and a copy with a heat "
                             "map drawn on it (overlay). It can also write the heat maps as a NumPy array (maps)",
                             "# Write fovea-out/clip.jsonl and fovea-out/clip.overlay.mp4\n"
                             "fovea predict clip.mp4\n"
                             "# Write the heat map of every photo in a folder, as a picture and as numbers\n"
                             "fovea predict photos/ --out heat --write overlay,maps");
  AddInputsArgument(*app, task->inputs);
  app->add_option("--out", task->out,
                  "The folder for the results. With one input it may be a file, or - to print the JSON lines")
      ->type_name("DIR|FILE");
  AddListFlag(*app, "--write", task->write, {"jsonl", "overlay", "maps", "none"}, "Which files to write");
  AddAnalysesFlag(*app, task->analyses);
  AddModelFlag(*app, *task->options.mutable_model());
  app->add_option("--fixations", task->fixations, "The most fixations (likely points of gaze) to give for each frame")
      ->check(CLI::Range(1, 32));
  CLI::Option* const show = app->add_flag_callback(
      "--show", [task] { task->live = LiveView::kWindow; }, "Show the overlay in a window, using ffplay");
  AddChoiceFlag<LiveView>(*app, "--live", &task->live, {{"-", LiveView::kStandardOutput}},
                          "Stream the overlay to standard output, as H.264 in Matroska")
      ->excludes(show);
  AddChoiceFlag<OverloadPolicy>(*app, "--overload", &task->overload,
                                {{"lossless", OverloadPolicy::kEveryFrame}, {"latest", OverloadPolicy::kLatest}},
                                "When the analysis falls behind: analyse every frame, or skip to the latest")
      ->default_str("only cameras and live streams skip");
  app->option_defaults()->group("Faces (advanced)");
  AddFaceFlags(*app, "--face-model", "--min-face-score", *task->options.mutable_faces());
  AddBallFlags(*app, *task->options.mutable_balls());
  app->option_defaults()->group("Remembered points and pan-tilt cameras (advanced)");
  AddDecisionFlags(*app, task->options,
                   "Also give the move that would centre the target, by this motor map from 'fovea saccade'");

  app->callback([task, app] {
    task->kinds_chosen = app->count("--write") > 0;
    CompleteTask(*task);
  });
  return {app, [task](const CommandContext& context) { return Predict(*task, context); }};
}

}  // namespace fovea
