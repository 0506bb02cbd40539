#include "client/cli/saccades/simulate_saccades.h"

#include "client/cli/drawing/saccade_pictures.h"
#include "src/base/pending_file.h"
#include "src/payload/model.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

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

}  // namespace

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

}  // namespace fovea
