#include <algorithm>

#include "client/cli/command.h"
#include "client/cli/faces/face_commands.h"
#include "client/cli/flags/analyses_flag.h"
#include "client/cli/flags/ball_flags.h"
#include "client/cli/flags/decision_flags.h"
#include "client/cli/flags/model_flag.h"
#include "client/cli/predict/predict.h"

namespace fovea {

Command AddPredictCommand(CLI::App& parent) {
  struct Flags {
    PredictTask task;
    std::string remembered;
    std::vector<std::string> analyses = {"map", "fixations", "faces"};
    std::vector<std::string> write = {"jsonl", "overlay"};
    std::string overload;
    uint32_t fixations = 5;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App* app = parent.add_subcommand("predict", "Predict where people look in videos and stills");
  AddInputsArgument(*app, flags->task.inputs);
  app->option_defaults()->always_capture_default();
  app->add_option("--out", flags->task.out,
                  "The folder for the results. For one input also a file, or - to print the JSON lines")
      ->type_name("DIR|FILE");
  AddModelFlag(*app, *flags->task.options.mutable_model());
  AddAnalysesFlag(*app, flags->analyses);
  AddListFlag(*app, "--write", flags->write, {"jsonl", "overlay", "maps", "none"}, "Which files to write");
  app->add_option("--fixations", flags->fixations, "The most fixations a frame")->check(CLI::Range(1, 32));
  app->add_option("--remembered", flags->remembered, "Also find these stored points")->type_name("NAME");
  AddDecisionFlags(*app, flags->task.options, "Also give the saccade that this stored map would command");
  AddFaceFlags(*app, "--face-model", "--min-face-score", *flags->task.options.mutable_faces());
  AddBallFlags(*app, *flags->task.options.mutable_balls());

  CLI::Option* const live =
      app->add_option_function<std::string>(
             "--live", [flags](const std::string&) { flags->task.live = LiveView::kStandardOutput; },
             "With -, stream the overlay to standard output, as H.264 in Matroska")
          ->check(CLI::IsMember({"-"}));
  app->add_flag_callback(
         "--show", [flags] { flags->task.live = LiveView::kWindow; }, "Show the overlay in a window")
      ->excludes(live);
  app->add_option("--overload", flags->overload,
                  "When frames come too fast: wait, or skip to the latest. By default only live inputs skip")
      ->check(CLI::IsMember({"lossless", "latest"}));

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
    if (!flags->overload.empty())
      task.overload = flags->overload == "latest" ? OverloadPolicy::kLatest : OverloadPolicy::kEveryFrame;
    task.options.set_max_fixations(flags->fixations);
    if (!flags->remembered.empty()) task.options.mutable_remembered()->set_name(flags->remembered);
  });
  return {app, [flags](const CommandContext& context) { return Predict(flags->task, context); }};
}

}  // namespace fovea
