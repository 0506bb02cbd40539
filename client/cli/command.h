#pragma once

#include <functional>
#include <string>

#include "client/cli/command_context.h"
#include "fovea/base/status.h"
#include "server/flags.h"

namespace fovea {

// A subcommand whose flags are declared. It runs once they are parsed. False means that it failed in part, and has said
// so.
struct Command {
  CLI::App* app;
  std::function<absl::StatusOr<bool>(const CommandContext&)> run;
  bool lock_step = false;  // It and its server each wait for the other all the time.
};

// The outcome of a command that cannot fail in part.
inline absl::StatusOr<bool> AllOrNothing(const absl::Status& status) {
  FOVEA_RETURN_IF_ERROR(status);
  return true;
}

inline void AddInputsArgument(CLI::App& app, std::vector<std::string>& inputs) {
  app.add_option("INPUT", inputs, "Videos, stills, folders, cameras, stream URLs, or - for standard input")->required();
}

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
