#pragma once

#include <functional>
#include <string>

#include "client/tools/workspace.h"
#include "server/flags.h"

namespace fovea {

// A subcommand whose flags are declared. It runs once they are parsed. False means that it failed in part, and has said
// so.
struct Command {
  CLI::App* app;
  std::function<absl::StatusOr<bool>(const Workspace&)> run;
};

// A flag that takes some of `choices`, with commas between them.
inline void AddListFlag(CLI::App& app, const std::string& name, std::vector<std::string>& list,
                        const std::vector<std::string>& choices, const std::string& description) {
  app.add_option(name, list, description)->delimiter(',')->allow_extra_args(false)->check(CLI::IsMember(choices));
}

Command AddAnticipateCommand(CLI::App& parent);
Command AddCropCommand(CLI::App& parent);
Command AddEncodeCommand(CLI::App& parent);
Command AddLoadCommand(CLI::App& parent);
Command AddLocateCommand(CLI::App& parent);
Command AddMemorizeCommand(CLI::App& parent);
Command AddModelsCommand(CLI::App& parent);
Command AddPredictCommand(CLI::App& parent);
Command AddSaccadeCommand(CLI::App& parent);
Command AddScoreCommand(CLI::App& parent);
Command AddTrainCommand(CLI::App& parent);
Command AddTrainTrajectoryCommand(CLI::App& train);

}  // namespace fovea
