#include "client/cli/command.h"
#include "client/cli/flags/analyses_flag.h"
#include "client/cli/predict/predict.h"
#include "src/text/text_finder.h"

namespace fovea {
namespace {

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

void AddTextFlags(CLI::App& app, v1::TextOptions& options) {
  app.add_option("--text-model", *options.mutable_model(), "The text detector")
      ->type_name("NAME")
      ->default_str("learned-text");
  app.add_option_function<float>(
         "--min-text-score", [&options](float score) { options.set_min_score(score); },
         "Leave out lines with a lower confidence")
      ->check(RealRange(0.0, 1.0))
      ->default_str("the detector's own");
  app.add_option_function<float>(
         "--smallest-line", [&options](float share) { options.set_smallest_line(share); },
         "The height of the smallest line to find, as a fraction of the picture's longer side")
      ->check(RealRange(TextFinderOptions::kMinSmallestLine, 1.0))
      ->default_str("0.012");
}

// Throws CLI::ValidationError.
void CompleteTask(PredictTask& task) {
  const auto writes = [&](const char* kind) { return std::ranges::count(task.write, kind) > 0; };
  task.kinds = {
      .jsonl = writes("jsonl"), .overlay = writes("overlay"), .maps = writes("maps"), .shots = writes("shots")};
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
                             "map drawn on it (overlay). It can also write the heat maps as a NumPy array (maps), "
                             "and a table of the shot changes (shots)",
                             "# Write fovea-out/clip.jsonl and fovea-out/clip.overlay.mp4\n"
                             "fovea predict clip.mp4\n"
                             "# Write the heat map of every photo in a folder, as a picture and as numbers\n"
                             "fovea predict photos/ --out heat --write overlay,maps");
  AddInputsArgument(*app, task->inputs);
  app->add_option("--out", task->out,
                  "The folder for the results. With one input it may be a file, or - to print the JSON lines")
      ->type_name("DIR|FILE");
  AddListFlag(*app, "--write", task->write, {"jsonl", "overlay", "maps", "shots", "none"}, "Which files to write");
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
  app->option_defaults()->group("Text (advanced)");
  AddTextFlags(*app, *task->options.mutable_text());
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
