#include "client/cli/command.h"
#include "client/tools/simulate_saccades.h"
#include "fovea/store/names.h"

namespace fovea {
namespace {

struct SaccadeFlags {
  SaccadeTask task;
  std::string method = "sparse";
  std::string sensor = "uniform";
  std::string unit = "degrees";
  std::string pan_positive = "right";
  std::string tilt_positive = "up";
  std::optional<uint32_t> runs;
  std::optional<uint32_t> every;
};

void AddHeadFlags(CLI::App& app, SaccadeFlags& flags) {
  HeadOptions& head = flags.task.simulation.head;
  app.option_defaults()->group("The simulated head (angles are in degrees)");
  app.add_option("--sensor", flags.sensor, "The sensor")->check(CLI::IsMember({"uniform", "log-polar"}));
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
  app.add_option("--unit", flags.unit, "What the head counts in; a step is a tenth of a degree")
      ->check(CLI::IsMember({"degrees", "radians", "steps"}));
  app.add_option("--pan-positive", flags.pan_positive, "The head's sign")->check(CLI::IsMember({"right", "left"}));
  app.add_option("--tilt-positive", flags.tilt_positive, "Likewise")->check(CLI::IsMember({"up", "down"}));
  app.option_defaults()->group("Options");
}

// Throws CLI::ValidationError.
void CompleteSaccadeTask(SaccadeFlags& flags) {
  SimulationOptions& simulation = flags.task.simulation;
  HeadOptions& head = simulation.head;
  const bool kohonen = flags.method == "kohonen";
  simulation.method = kohonen ? v1::MAP_METHOD_KOHONEN : v1::MAP_METHOD_SPARSE;
  head.log_polar = flags.sensor == "log-polar";
  if (flags.unit != "degrees") head.unit = flags.unit == "radians" ? MotorUnit::kRadians : MotorUnit::kSteps;
  head.reversed = {flags.pan_positive == "left", flags.tilt_positive == "down"};
  flags.task.runs = flags.runs.value_or(kohonen ? 10'000 : 200);
  flags.task.every = flags.every.value_or(std::max(1U, flags.task.runs / 200));

  const CalibrationOptions calibration{kohonen ? MapMethod::kKohonen : MapMethod::kSparse,
                                       static_cast<int>(simulation.max_corrective)};
  for (const absl::Status& status : {head.Validate(), calibration.Validate(),
                                     simulation.name.empty() ? absl::OkStatus() : CheckModelName(simulation.name)}) {
    if (!status.ok()) throw CLI::ValidationError(std::string(Message(status)));
  }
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
  app->add_option("--targets", simulation.exam_targets, "Fresh targets for each row")->check(CLI::Range(1, 10'000));
  AddHeadFlags(*app, *flags);
  app->callback([flags] { CompleteSaccadeTask(*flags); });
  return {saccade, [flags](const Workspace& workspace) -> absl::StatusOr<bool> {
            FOVEA_RETURN_IF_ERROR(SimulateSaccades(flags->task, workspace));
            return true;
          }};
}

}  // namespace fovea
