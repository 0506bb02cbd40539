// A command of the program: its flags, and what it does once they are parsed.
#pragma once

#include "client/cli/command_context.h"
#include "client/cli/flags/shared_flags.h"
#include "fovea/base/status.h"

namespace fovea {

struct Command {
  CLI::App* app;
  // False means that some inputs failed, and were already reported.
  std::function<absl::StatusOr<bool>(const CommandContext&)> run;
  bool needs_server = true;  // Otherwise it calls the library, unless there is a --server.
};

// The one that the user has named.
inline const Command& ParsedCommand(const std::vector<Command>& commands) {
  return *std::ranges::find_if(commands, [](const Command& command) { return command.app->parsed(); });
}

// The arguments are as for DescribeCommand().
inline CLI::App* AddCommand(CLI::App& parent, const std::string& name, const std::string& description,
                            const std::string& examples) {
  CLI::App* command = parent.add_subcommand(name)->group("Commands");
  DescribeCommand(*command, description, examples);
  return command;
}

// A command that needs one of its subcommands, and runs that.
inline Command OneOf(CLI::App* parent, const std::vector<Command>& commands) {
  return {parent->require_subcommand(1),
          [commands](const CommandContext& context) { return ParsedCommand(commands).run(context); }};
}

// The outcome of a command that cannot fail in part.
inline absl::StatusOr<bool> AllOrNothing(const absl::Status& status) {
  FOVEA_RETURN_IF_ERROR(status);
  return true;
}

// Each is in a *_command.cc in the folder of its feature.
Command AddAnticipateCommand(CLI::App& parent);
Command AddCropCommand(CLI::App& parent);
Command AddEncodeCommand(CLI::App& parent);
Command AddFacesCommand(CLI::App& parent);
Command AddLoadCommand(CLI::App& parent);
Command AddLocateCommand(CLI::App& parent);
Command AddMemorizeCommand(CLI::App& parent);
Command AddModelsCommand(CLI::App& parent);
Command AddPredictCommand(CLI::App& parent);
Command AddReframeCommand(CLI::App& parent);
Command AddScoreCommand(CLI::App& parent);
Command AddSimulateCommand(CLI::App& saccade);
Command AddTrainFacesCommand(CLI::App& train);
Command AddTrainFusionCommand(CLI::App& train);
Command AddTrainTrajectoryCommand(CLI::App& train);
Command AddWatchCommand(CLI::App& saccade);

}  // namespace fovea
