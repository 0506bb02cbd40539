#include "client/cli/command.h"
#include "client/cli/faces/face_commands.h"
#include "client/cli/flags/dataset_flags.h"
#include "client/cli/fusion/train_fusion.h"
#include "fovea/base/status.h"
#include "src/fusion/fit.h"

namespace fovea {
namespace {

Command AddTrainFusionCommand(CLI::App& train) {
  const auto task = std::make_shared<TrainFusionTask>();
  CLI::App* app = train.add_subcommand("fusion", "Fit a fusion of saliency models to human gaze");
  app->add_option("DATA", task->datasets, "Folders of videos or stills, with their gaze")->required()->type_name("DIR");
  app->add_option("--name", task->name, "The name to store it under")->required();
  app->add_option("--members", task->members, "The models to fuse (default: learned,faces)")
      ->delimiter(',')
      ->allow_extra_args(false);
  app->add_option("--shrinkage", task->shrinkage, "How hard to pull towards `learned`, or else the centre prior")
      ->check(RealRange(0.0, FitOptions::kMaxShrinkage))
      ->default_str(fmt::format("{}", FitOptions().shrinkage));
  AddDatasetFlags(*app, task->dataset_options);
  return {app, [task](const CommandContext& context) { return AllOrNothing(TrainFusion(*task, context)); }};
}

}  // namespace

Command AddTrainCommand(CLI::App& parent) {
  CLI::App* train = parent.add_subcommand("train", "Learn a model from data, and store it as a new version");
  train->require_subcommand(1);
  const std::vector<Command> kinds = {AddTrainFusionCommand(*train), AddTrainFacesCommand(*train),
                                      AddTrainTrajectoryCommand(*train)};
  return {train, [kinds](const CommandContext& context) {
            return std::ranges::find_if(kinds, [](const Command& kind) { return kind.app->parsed(); })->run(context);
          }};
}

}  // namespace fovea
