#include <algorithm>

#include "client/cli/command.h"
#include "client/cli/flags/analyses_flag.h"
#include "client/cli/predict/predict.h"

namespace fovea {

Command AddPredictCommand(CLI::App& parent) {
  struct Flags {
    PredictTask task;
    std::vector<std::string> analyses = {"map", "fixations", "faces"};
    std::vector<std::string> write = {"jsonl", "overlay"};
    uint32_t fixations = 5;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App* app = AddCommand(parent, "predict",
                             "Predict where people look in videos and photos\n"
                             "For each input it writes a line of JSON for each frame (jsonl), and a copy with a heat "
                             "map drawn on it (overlay). It can also write the heat maps as a NumPy array (maps)",
                             "# Write fovea-out/clip.jsonl and fovea-out/clip.overlay.mp4\n"
                             "fovea predict clip.mp4\n"
                             "# Write the heat map of every photo in a folder, as a picture and as numbers\n"
                             "fovea predict photos/ --out heat --write overlay,maps");
  AddInputsArgument(*app, flags->task.inputs);
  app->add_option("--out", flags->task.out,
                  "The folder for the results. With one input it may be a file, or - to print the JSON lines")
      ->type_name("DIR|FILE");
  AddListFlag(*app, "--write", flags->write, {"jsonl", "overlay", "maps", "none"}, "Which files to write");
  AddAnalysesFlag(*app, flags->analyses);
  AddModelFlag(*app, *flags->task.options.mutable_model());
  app->add_option("--fixations", flags->fixations, "The most fixations (likely points of gaze) to give for each frame")
      ->check(CLI::Range(1, 32));
  CLI::Option* const show = app->add_flag_callback(
      "--show", [flags] { flags->task.live = LiveView::kWindow; }, "Show the overlay in a window, using ffplay");
  AddChoiceFlag<LiveView>(*app, "--live", &flags->task.live, {{"-", LiveView::kStandardOutput}},
                          "Stream the overlay to standard output, as H.264 in Matroska")
      ->excludes(show);
  AddChoiceFlag<OverloadPolicy>(*app, "--overload", &flags->task.overload,
                                {{"lossless", OverloadPolicy::kEveryFrame}, {"latest", OverloadPolicy::kLatest}},
                                "When the analysis falls behind: analyse every frame, or skip to the latest")
      ->default_str("only cameras and live streams skip");
  app->option_defaults()->group("Faces (advanced)");
  AddFaceFlags(*app, "--face-model", "--min-face-score", *flags->task.options.mutable_faces());
  AddBallFlags(*app, *flags->task.options.mutable_balls());
  app->option_defaults()->group("Remembered points and pan-tilt cameras (advanced)");
  AddDecisionFlags(*app, flags->task.options,
                   "Also give the move that would centre the target, by this motor map from 'fovea saccade'");

  app->callback([flags, app] {
    const auto writes = [&](const char* kind) { return std::ranges::count(flags->write, kind) > 0; };
    PredictTask& task = flags->task;
    task.kinds = {.jsonl = writes("jsonl"), .overlay = writes("overlay"), .maps = writes("maps")};
    task.kinds_chosen = app->count("--write") > 0;
    const absl::StatusOr<PredictionFiles::Kinds> kinds = KindsToWrite(task);
    if (!kinds.ok()) throw CLI::ValidationError("--out", std::string(kinds.status().message()));
    task.kinds = *kinds;
    if (task.kinds.maps) AskFor("map", task.options);
    const bool draws = task.kinds.overlay || task.live != LiveView::kNone;
    // JSON leaves the map out, so it need not travel if the fixations have it made anyway.
    if (!draws && std::ranges::count(flags->analyses, "fixations") > 0) std::erase(flags->analyses, "map");
    for (const std::string& name : flags->analyses) AskFor(name, task.options);
    task.options.mutable_balls()->set_trails(draws);
    if (task.options.has_decision()) task.options.mutable_decision()->set_fixed_camera(true);
    task.options.set_max_fixations(flags->fixations);
  });
  return {app, [flags](const CommandContext& context) { return Predict(flags->task, context); }};
}

}  // namespace fovea
