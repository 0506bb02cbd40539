
#include "client/cli/command.h"
#include "client/cli/flags/analyses_flag.h"
#include "client/cli/flags/model_flag.h"
#include "client/cli/flags/size_flag.h"
#include "client/cli/load/load.h"

namespace fovea {

Command AddLoadCommand(CLI::App& parent) {
  struct Flags {
    LoadTask task;
    std::string size = "640x360";
    std::vector<std::string> analyses = {"map", "fixations"};
    std::string overload = "latest";
  };
  const auto flags = std::make_shared<Flags>();
  LoadTask& task = flags->task;
  CLI::App* app = parent.add_subcommand("load", "Play many cameras at a server, and report how late its answers are");
  app->add_option("INPUT", task.input, "A video or a still for the cameras to show; else a drawn scene");
  app->option_defaults()->always_capture_default();
  app->add_option("--cameras", task.load.cameras, "How many")->check(CLI::Range(0, 10'000));
  app->add_option("--fps", task.load.frames_per_second, "Frames a second from each")->check(RealRange(0.01, 1000.0));
  app->add_option("--size", flags->size, "Of their pictures")->type_name("WxH");
  app->add_flag("--full-size", task.full_size, "Do not shrink them to what the server needs");
  app->add_option("--seconds", task.load.seconds, "How long to measure")->check(RealRange(0.01, 1e6));
  app->add_option("--warm-up-seconds", task.warm_up_seconds, "How long to run first")->check(RealRange(0.0, 1e6));
  app->add_option("--period-seconds", task.period_seconds, "Also print a row this often")->check(RealRange(0.1, 1e6));
  app->add_option("--deadline-ms", task.deadline_ms, "What counts as on time")->check(RealRange(0.001, 1e9));
  AddModelFlag(*app, *task.load.open.mutable_options()->mutable_model());
  AddAnalysesFlag(*app, flags->analyses);
  app->add_option("--overload", flags->overload, "When frames come too fast: skip to the latest, or wait")
      ->check(CLI::IsMember({"latest", "lossless"}));
  app->add_option("--window", task.load.window, "Keep this many frames unanswered, whatever the server says")
      ->check(CLI::Range(1, 1000));
  app->add_option("--idle-streams", task.load.idle_streams, "Also hold this many open, and send nothing on them")
      ->check(CLI::Range(0, 10'000));

  app->callback([flags] {
    flags->task.size = ParseSizeFlag("--size", flags->size);
    if (std::min(flags->task.size.width, flags->task.size.height) < 2) {
      throw CLI::ValidationError("--size", "each side needs 2 pixels or more");
    }
    v1::PredictRequest::Open& open = flags->task.load.open;
    open.set_overload(flags->overload == "latest" ? v1::OVERLOAD_LATEST : v1::OVERLOAD_LOSSLESS);
    for (const std::string& name : flags->analyses) AskFor(name, *open.mutable_options());
  });
  return {app, [flags](const CommandContext& context) { return RunLoad(flags->task, context); }};
}

}  // namespace fovea
