#include "client/cli/command.h"
#include "client/cli/saccades/simulation_pictures.h"
#include "src/base/pending_file.h"
#include "src/payload/model.h"
#include "src/saccade/calibration.h"
#include "src/store/names.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

struct SaccadeTask {
  std::string scene;
  SimulationOptions simulation;
  uint32_t runs = 0;
  uint32_t every = 1;              // Runs between the rows of the curve.
  std::filesystem::path pictures;  // A folder; empty for none.
};

constexpr std::array kSaccadePictureNames = {"curve.svg", "map.svg", "path.png"};

// Before the work, so that a wrong path costs no time.
absl::StatusOr<std::vector<PendingFile>> CreateSaccadePictures(const SaccadeTask& task) {
  std::vector<PendingFile> files;
  if (task.pictures.empty()) return files;
  FOVEA_RETURN_IF_ERROR(MakeFolder(task.pictures));
  for (const char* name : kSaccadePictureNames) {
    FOVEA_RETURN_IF_ERROR(CheckSparesInput(task.pictures / name, task.scene));
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(task.pictures / name));
    files.push_back(std::move(file));
  }
  return files;
}

absl::StatusOr<std::vector<CurvePoint>> PrintLearningCurve(const SaccadeTask& task, Simulation& simulation,
                                                           const CommandContext& context) {
  std::vector<CurvePoint> curve;
  context.console.Result("run,direct_percent,mean_error_px");
  for (uint32_t run = 0; run <= task.runs; ++run) {
    if (context.interrupted) return absl::CancelledError("interrupted; no map was stored");
    FOVEA_RETURN_IF_ERROR(simulation.RunUntil(run));
    if (run % task.every != 0 && run != task.runs) continue;
    FOVEA_ASSIGN_OR_RETURN(const Accuracy accuracy, simulation.Evaluate());
    curve.push_back({run, accuracy});
    context.console.Result(
        CsvRow().Integer(run).Number(accuracy.direct_percent, 1).Number(accuracy.mean_error_pixels, 2).Line());
  }
  return curve;
}

// Prints the learning curve, and stores the map if it has a name. An interrupt stores nothing.
absl::Status SimulateSaccades(const SaccadeTask& task, const CommandContext& context) {
  const HeadOptions& head = task.simulation.head;
  FOVEA_ASSIGN_OR_RETURN(const cv::Mat3b scene, ReadScene(task.scene, head, context.limits));
  FOVEA_ASSIGN_OR_RETURN(Simulation simulation, Simulation::Start(context.connection, scene, task.simulation));
  FOVEA_ASSIGN_OR_RETURN(std::vector<PendingFile> files, CreateSaccadePictures(task));
  FOVEA_ASSIGN_OR_RETURN(const std::vector<CurvePoint> curve, PrintLearningCurve(task, simulation, context));
  context.console.Say(fmt::format("{} runs, of which {} lost their target, would take a real head {:.0f} s", task.runs,
                                  simulation.progress().lost_runs(), simulation.head().now()));
  if (!files.empty()) {
    const std::array<absl::StatusOr<std::string>, kSaccadePictureNames.size()> pictures = {
        LearningCurveSvg(curve), MapArrowsSvg(simulation.stream(), head), HeadPathPng(simulation.head())};
    for (size_t i = 0; i < files.size(); ++i) {
      FOVEA_RETURN_IF_ERROR(pictures[i].status());
      FOVEA_RETURN_IF_ERROR(files[i].Append(*pictures[i]));
      FOVEA_RETURN_IF_ERROR(files[i].Commit());
    }
  }
  if (task.simulation.name.empty()) return absl::OkStatus();
  FOVEA_ASSIGN_OR_RETURN(const v1::ModelVersion stored, simulation.stream().Store());
  context.console.Say(fmt::format("stored {}", IdOf(stored).ToString()));
  return absl::OkStatus();
}

}  // namespace

Command AddSimulateCommand(CLI::App& saccade) {
  const auto task = std::make_shared<SaccadeTask>();
  SimulationOptions& simulation = task->simulation;
  CLI::App* app = AddCommand(saccade, "simulate",
                             "Calibrate a simulated pan-tilt camera\n"
                             "In each run it looks away from a point and tries to come back. So it learns a motor map: "
                             "the move that centres each place in its view. It prints the learning curve as CSV",
                             "# Learn for 50 runs, and store the motor map as 'head'\n"
                             "fovea saccade simulate photo.jpg --runs 50 --name head > learning.csv");
  app->add_option("SCENE", task->scene, "The photo that the camera looks at")->required();
  app->add_option("--runs", task->runs, "How many runs to learn from")
      ->check(CLI::Range(0, 100'000'000))
      ->default_str("200, or 10000 for kohonen");
  app->add_option("--every", task->every, "Print a row after this many runs")
      ->check(CLI::Range(1, 100'000'000))
      ->default_str("1/200 of --runs");
  app->add_option("--name", simulation.name, "Store the motor map under this name, as its next version")
      ->type_name("NAME");
  app->add_option("--pictures", task->pictures, "Draw the learning curve, the map and the camera's path in this folder")
      ->type_name("DIR");
  AddChoiceFlag<v1::MapMethod>(*app, "--method", &simulation.method,
                               {{"sparse", v1::MAP_METHOD_SPARSE}, {"kohonen", v1::MAP_METHOD_KOHONEN}},
                               "The kind of motor map; kohonen is Rao and Ballard's, which learns far more slowly");
  app->add_option("--max-corrective", simulation.max_corrective, "The most corrective moves after a run's first one");
  app->add_option("--seed", simulation.seed, "The random seed; the same seed gives the same result");
  app->add_option("--targets", simulation.evaluation_targets,
                  "How many random targets to test the map on, for each row")
      ->check(CLI::Range(1, 10'000));
  AddHeadFlags(*app, simulation.head);
  app->callback([task, app, &simulation] {
    const bool kohonen = simulation.method == v1::MAP_METHOD_KOHONEN;
    if (app->count("--runs") == 0) task->runs = kohonen ? 10'000 : 200;
    if (app->count("--every") == 0) task->every = std::max(1U, task->runs / 200);
    RequireValid(simulation.head.Validate());
    const MapMethod method = kohonen ? MapMethod::kKohonen : MapMethod::kSparse;
    RequireValid(CalibrationOptions{method, static_cast<int>(simulation.max_corrective)}.Validate());
    if (!simulation.name.empty()) RequireValid(CheckModelName(simulation.name));
  });
  return {app, [task](const CommandContext& context) { return AllOrNothing(SimulateSaccades(*task, context)); }};
}

}  // namespace fovea
