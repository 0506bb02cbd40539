#include "client/cli/command.h"
#include "client/cli/flags/analyses_flag.h"
#include "client/cli/flags/ball_flags.h"
#include "client/cli/flags/decision_flags.h"
#include "client/cli/flags/model_flag.h"
#include "client/cli/saccades/simulate_saccades.h"
#include "client/cli/saccades/watch.h"
#include "src/saccade/calibration.h"
#include "src/store/names.h"

namespace fovea {
namespace {

struct SaccadeFlags {
  SaccadeTask task;
  std::string method = "sparse";
  std::optional<uint32_t> runs;
  std::optional<uint32_t> every;
};

void AddHeadFlags(CLI::App& app, HeadOptions& head) {
  const auto add_choice = [&](const char* name, const std::vector<std::string>& words, const char* help,
                              const std::function<void(ptrdiff_t)>& choose) {
    app.add_option_function<std::string>(
           name, [=](const std::string& word) { choose(std::ranges::find(words, word) - words.begin()); }, help)
        ->check(CLI::IsMember(words))
        ->default_str(words.front());
  };
  app.option_defaults()->group("The simulated head (angles are in degrees)");
  add_choice("--sensor", {"uniform", "log-polar"}, "The sensor", [&head](ptrdiff_t i) { head.log_polar = i == 1; });
  app.add_option("--view-width", head.view.width, "In pixels");
  app.add_option("--view-height", head.view.height, "In pixels");
  app.add_option("--field-of-view", head.field_of_view, "Across the view's width");
  app.add_option("--distortion", head.distortion, "The share by which the view's sides see further than a pinhole's");
  app.add_option("--roll", head.roll, "How far the camera is turned in its mount");
  app.add_option("--pixel-noise", head.pixel_noise, "In gray levels");
  app.add_option("--latency", head.latency_seconds, "How late frames arrive, in seconds");
  app.add_option("--pan-gain", head.gains[kPan], "The turn over the command, for small moves");
  app.add_option("--tilt-gain", head.gains[kTilt], "Likewise");
  app.add_option("--nonlinearity", head.nonlinearity, "A move of 15 has its gain divided by 1 plus this");
  app.add_option("--motor-noise", head.motor_noise, "The deviation of a move, as a share of its size");
  app.add_option("--backlash", head.backlash, "The play in each joint");
  app.add_option("--pan-limit", head.limits[kPan], "Either way from straight ahead");
  app.add_option("--tilt-limit", head.limits[kTilt], "Likewise");
  app.add_option("--max-step", head.max_step, "The largest command");
  add_choice("--unit", {"degrees", "radians", "steps"}, "What the head counts in; a step is a tenth of a degree",
             [&head](ptrdiff_t i) { head.unit = static_cast<MotorUnit>(i); });
  add_choice("--pan-positive", {"right", "left"}, "The head's sign",
             [&head](ptrdiff_t i) { head.reversed[kPan] = i == 1; });
  add_choice("--tilt-positive", {"up", "down"}, "Likewise", [&head](ptrdiff_t i) { head.reversed[kTilt] = i == 1; });
  app.option_defaults()->group("Options");
}

// Throws CLI::ValidationError.
void CompleteSaccadeTask(SaccadeFlags& flags) {
  SimulationOptions& simulation = flags.task.simulation;
  const bool kohonen = flags.method == "kohonen";
  simulation.method = kohonen ? v1::MAP_METHOD_KOHONEN : v1::MAP_METHOD_SPARSE;
  flags.task.runs = flags.runs.value_or(kohonen ? 10'000 : 200);
  flags.task.every = flags.every.value_or(std::max(1U, flags.task.runs / 200));

  const CalibrationOptions calibration{kohonen ? MapMethod::kKohonen : MapMethod::kSparse,
                                       static_cast<int>(simulation.max_corrective)};
  for (const absl::Status& status : {simulation.head.Validate(), calibration.Validate(),
                                     simulation.name.empty() ? absl::OkStatus() : CheckModelName(simulation.name)}) {
    if (!status.ok()) throw CLI::ValidationError(std::string(Message(status)));
  }
}

Command AddWatchCommand(CLI::App& saccade) {
  struct Flags {
    WatchTask task;
    std::string remembered;
    std::vector<std::string> analyses = {"faces", "balls"};
  };
  const auto flags = std::make_shared<Flags>();
  WatchTask& task = flags->task;
  CLI::App* app = saccade.add_subcommand("watch", "Let a simulated head watch a video; write what it saw");
  app->add_option("VIDEO", task.video, "It plays on a screen in front of the head")->required();
  AddModelFlag(*app, *task.options.mutable_model());
  app->add_option("--remembered", flags->remembered, "Look at these stored points first")->type_name("NAME");
  AddDecisionFlags(*app, task.options, "A stored map of this head. Without one, the head is calibrated first");
  AddBallFlags(*app, *task.options.mutable_balls());
  app->option_defaults()->always_capture_default();
  app->add_option("--out", task.out, "The folder for the video")->type_name("DIR");
  AddListFlag(*app, "--analyses", flags->analyses, {"faces", "balls", "map"}, "What to look for, beside the map");
  app->add_option("--span", task.span, "The screen's size, in views")->check(RealRange(0.5, 2.6));
  app->add_option("--seed", task.seed, "The same seed gives the same result");
  AddHeadFlags(*app, task.head);
  app->callback([flags] {
    if (const absl::Status valid = flags->task.head.Validate(); !valid.ok()) {
      throw CLI::ValidationError(std::string(Message(valid)));
    }
    v1::PredictOptions& options = flags->task.options;
    AskFor("map", options);
    for (const std::string& name : flags->analyses) AskFor(name, options);
    if (!flags->remembered.empty()) options.mutable_remembered()->set_name(flags->remembered);
  });
  return {app, [flags](const CommandContext& context) { return AllOrNothing(WatchVideo(flags->task, context)); }};
}

}  // namespace

Command AddSaccadeCommand(CLI::App& parent) {
  const auto flags = std::make_shared<SaccadeFlags>();
  SimulationOptions& simulation = flags->task.simulation;
  CLI::App* saccade = parent.add_subcommand("saccade", "Learn the moves that centre a point")->require_subcommand(1);
  CLI::App* app = saccade->add_subcommand("simulate", "Calibrate a simulated pan-tilt head; print the learning curve");
  app->add_option("SCENE", flags->task.scene, "The picture that the head looks at")->required();
  app->add_option("--runs", flags->runs, "By default 200, or 10000 for a Kohonen map")
      ->check(CLI::Range(0, 100'000'000));
  app->add_option("--every", flags->every, "Runs between rows; by default 1/200 of all")
      ->check(CLI::Range(1, 100'000'000));
  app->add_option("--name", simulation.name, "Store the map as a version of this name");
  app->add_option("--pictures", flags->task.pictures, "Draw curve.svg, map.svg and path.png here")->type_name("DIR");
  app->option_defaults()->always_capture_default();
  app->add_option("--method", flags->method, "The kind of motor map")->check(CLI::IsMember({"sparse", "kohonen"}));
  app->add_option("--max-corrective", simulation.max_corrective, "The most corrective saccades in a run");
  app->add_option("--seed", simulation.seed, "The same seed gives the same result");
  app->add_option("--targets", simulation.evaluation_targets, "Fresh targets for each row")
      ->check(CLI::Range(1, 10'000));
  AddHeadFlags(*app, simulation.head);
  app->callback([flags] { CompleteSaccadeTask(*flags); });
  return {saccade,
          [flags, watch = AddWatchCommand(*saccade)](const CommandContext& context) {
            return watch.app->parsed() ? watch.run(context) : AllOrNothing(SimulateSaccades(flags->task, context));
          },
          /*lock_step=*/true};
}

}  // namespace fovea
