// What fovea and fovea-server share of their command lines.
#pragma once

#include <algorithm>
#include <optional>

#include <CLI/CLI.hpp>

#include "fovea/base/limits.h"

namespace fovea {

inline constexpr int kFailureExit = 1;
inline constexpr int kUsageExit = 2;

// Only --help-all lists the flags of a group whose title ends in " (advanced)".
inline constexpr const char* kLimitsGroup = "Limits (advanced)";

// `examples` are lines of shell, each under a "# comment". The first line of `description` also lists the command.
void DescribeCommand(CLI::App& command, const std::string& description, const std::string& examples);

// As CLI::Range, but it refuses NaN.
CLI::Validator RealRange(double least, double most);

template <typename Value>
using Choices = std::vector<std::pair<std::string, Value>>;

// A flag that takes one word of `choices`, and passes that word's value to `set`.
template <typename Value>
CLI::Option* AddChoiceFlag(CLI::App& app, const std::string& name, const std::function<void(Value)>& set,
                           const Choices<Value>& choices, const std::string& description) {
  const auto choose = [set, choices](const std::string& word) {
    set(std::ranges::find(choices, word, &Choices<Value>::value_type::first)->second);
  };
  return app.add_option_function<std::string>(name, choose, description)->check(CLI::IsMember(choices));
}

// The same for a variable, whose present value is shown as the default.
template <typename Value, typename Variable>
CLI::Option* AddChoiceFlag(CLI::App& app, const std::string& name, Variable* variable, const Choices<Value>& choices,
                           const std::string& description) {
  CLI::Option* flag = AddChoiceFlag<Value>(app, name, [=](Value value) { *variable = value; }, choices, description);
  for (const auto& [word, value] : choices) {
    if (*variable == value) flag->default_str(word);
  }
  return flag;
}

void AddThreadsFlag(CLI::App& app, int& threads, const std::string& description);
void AddFrameLimitFlags(CLI::App& app, FrameLimits& limits);
void AddPointLimitFlag(CLI::App& app, int& points, int most);

// Reads the flags, from the command line or else the environment. Returns an exit code if the program has nothing more
// to do: it has printed its help, a usage error, or completions for a shell.
std::optional<int> ParseFlags(CLI::App& program, int argc, char** argv);

}  // namespace fovea
