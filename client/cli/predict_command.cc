#include <algorithm>

#include "client/cli/ball_flags.h"
#include "client/cli/command.h"
#include "client/cli/decision_flags.h"
#include "client/cli/face_commands.h"
#include "client/cli/model_flag.h"
#include "client/tools/predict.h"

namespace fovea {

Command AddPredictCommand(CLI::App& parent) {
  struct Flags {
    PredictTask task;
    std::string model;
    std::string remembered;
    std::vector<std::string> analyses = {"map", "fixations", "faces"};
    std::vector<std::string> write = {"jsonl", "overlay"};
    std::string overload;
    uint32_t fixations = 5;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App* app = parent.add_subcommand("predict", "Predict where people look in videos and stills");
  app->add_option("INPUT", flags->task.inputs, "Videos, stills, folders, cameras, stream URLs, or - for standard input")
      ->required();
  app->option_defaults()->always_capture_default();
  app->add_option("--out", flags->task.out, "The folder for the results")->type_name("DIR");
  app->add_option("--model", flags->model, "The saliency model: a name, or weights such as gbvs=0.8+pqft=0.2");
  AddListFlag(*app, "--analyses", flags->analyses, {"map", "fixations", "faces", "balls"}, "What to find");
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

  app->callback([flags] {
    const auto has = [](const std::vector<std::string>& list, const char* word) {
      return std::ranges::count(list, word) > 0;
    };
    PredictTask& task = flags->task;
    task.kinds = {.jsonl = has(flags->write, "jsonl"),
                  .overlay = has(flags->write, "overlay"),
                  .maps = has(flags->write, "maps")};
    if (has(flags->analyses, "map") || task.kinds.maps) task.options.add_analyses(v1::ANALYSIS_MAP);
    if (has(flags->analyses, "fixations")) task.options.add_analyses(v1::ANALYSIS_FIXATIONS);
    if (has(flags->analyses, "faces")) task.options.add_analyses(v1::ANALYSIS_FACES);
    if (has(flags->analyses, "balls")) task.options.add_analyses(v1::ANALYSIS_BALLS);
    task.options.mutable_balls()->set_trails(task.kinds.overlay || task.live != LiveView::kNone);
    if (task.options.has_decision()) task.options.mutable_decision()->set_fixed_camera(true);
    if (!flags->overload.empty()) task.pace = flags->overload == "latest" ? Pace::kLatest : Pace::kEveryFrame;
    task.options.set_max_fixations(flags->fixations);
    *task.options.mutable_model() = ParseModelFlag(flags->model);
    if (!flags->remembered.empty()) task.options.mutable_remembered()->set_name(flags->remembered);
  });
  return {app, [flags](const Workspace& workspace) { return Predict(flags->task, workspace); }};
}

}  // namespace fovea
