// Help, usage errors and shell completion, all made from the CLI11 declarations of a program's flags.
#pragma once

#include "src/program/flags.h"

namespace fovea {

// What a flag takes.
struct FlagValue {
  std::string name;  // Such as FILE or N. Empty if it takes nothing.
  std::vector<std::string> choices;
  std::string range;  // Such as "1 to 32".
};
FlagValue ValueOf(const CLI::Option& flag);

// The innermost command on the parsed command line, which may be the program itself.
const CLI::App& ChosenCommand(const CLI::App& program);

// Such as "fovea train faces".
std::string FullName(const CLI::App& command);
std::string SummaryOf(const CLI::App& command);

// For 80 columns. cmake/GenerateManPages.cmake relies on the layout.
std::string Help(const CLI::App& command, bool all);

// Suggests the nearest command or flag for one that is unknown.
std::string UsageError(const CLI::App& program, const CLI::ParseError& error);

// What the last of `words` may become, for the scripts in completion/: lines of "WORD<tab>DESCRIPTION", or the one line
// ":files" or ":folders".
std::string Completions(const CLI::App& program, std::vector<std::string> words);

}  // namespace fovea
