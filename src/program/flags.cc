#include "src/program/flags.h"

#include <cmath>
#include <cstdlib>
#include <iostream>

#include "src/media/net/input_name.h"
#include "src/program/flag_names.h"
#include "src/program/usage.h"

namespace fovea {
namespace {

// --max-streams reads FOVEA_MAX_STREAMS, and --model of the command predict FOVEA_PREDICT_MODEL. A flag that a command
// shares with the program gets no variable of its own: the program's is read first, so the command line always wins.
void AddEnvironmentAndHelp(CLI::App& command, const CLI::App& program, const std::string& prefix) {
  command.set_help_flag();  // It comes back below, last in the list and without a variable.
  for (CLI::Option* flag : command.get_options()) {
    if (flag->get_lnames().empty()) continue;
    if (&command != &program && program.get_option_no_throw(flag->get_name()) != nullptr) continue;
    std::string variable = prefix + flag->get_lnames().front();
    for (char& letter : variable) letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
    flag->envname(variable);
  }
  command.set_help_flag("-h,--help", "Show the help")->group("Options");
  command
      .set_help_all_flag("--help-all",
                         "Show the help with the advanced flags too, and with ranges and environment variables")
      ->group("Options");
  for (CLI::App* inner : command.get_subcommands(nullptr)) {
    AddEnvironmentAndHelp(*inner, program, prefix + inner->get_name() + "_");
  }
}

// From 2.4 on, CLI11 silently skips a variable that is invalid, or that holds a list. This reads each as if it were
// given as a flag, and so throws for the former.
void ReadSkippedVariables(CLI::App& command) {
  for (CLI::Option* flag : command.get_options()) {
    const char* value = std::getenv(flag->get_envname().c_str());
    if (flag->count() == 0 && value != nullptr && *value != '\0') flag->add_result(std::string(value))->run_callback();
  }
  for (CLI::App* chosen : command.get_subcommands()) ReadSkippedVariables(*chosen);
}

}  // namespace

void DescribeCommand(CLI::App& command, const std::string& description, const std::string& examples) {
  command.description(description)->footer(examples)->option_defaults()->always_capture_default();
}

CLI::Validator RealRange(double least, double most) {
  const auto is_number = [](const std::string& text) {
    return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
  };
  return CLI::Range(least, most) & CLI::Validator(is_number, "");
}

void AddThreadsFlag(CLI::App& app, int& threads, const std::string& description) {
  app.add_option("--threads", threads, description)->check(CLI::Range(1, 1024))->default_str("one for each core");
}

void AddFrameLimitFlags(CLI::App& app, FrameLimits& limits) {
  app.add_option("--max-frame-side", limits.max_side, "Refuse pictures that are wider or higher than this, in pixels")
      ->check(CLI::Range(1, 1 << 20))
      ->group(kLimitsGroup);
  app.add_option("--max-frame-pixels", limits.max_pixels, "Refuse pictures with more pixels than this")
      ->each([&limits](const std::string& text) { limits.max_video_pixels = std::strtoll(text.c_str(), nullptr, 0); })
      ->check(CLI::Range(1, 1 << 30))
      ->default_str(std::to_string(limits.max_pixels) + ", or for video " + std::to_string(limits.max_video_pixels))
      ->group(kLimitsGroup);
}

void AddPointLimitFlag(CLI::App& app, int& points, int most) {
  app.add_option("--max-points", points, "The most points to memorize or locate in one call")
      ->check(CLI::Range(1, most))
      ->group(kLimitsGroup);
}

std::optional<int> ParseFlags(CLI::App& program, int argc, char** argv) {
  AddEnvironmentAndHelp(program, program, "FOVEA_");
  program.set_version_flag("--version", "fovea " FOVEA_VERSION, "Show the version")->group("Options");
  if (argc > 2 && std::string_view(argv[1]) == "--complete") {
    std::cout << Completions(program, {argv + 2, argv + argc});
    return 0;
  }
  program.parse_complete_callback([&] { ReadSkippedVariables(program); });  // It runs before the commands' callbacks.
  try {
    program.parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    std::cout << version.what() << '\n';
  } catch (const CLI::Success& help) {
    std::cout << Help(ChosenCommand(program), /*all=*/help.get_name() == "CallForAllHelp");
  } catch (const CLI::ParseError& error) {
    std::cerr << SecretFilter({argv, argv + argc}).Hide(WithFlagNames(UsageError(program, error)));
    return kUsageExit;
  }
  return 0;
}

}  // namespace fovea
