// What both programs do with their command lines.
#pragma once

#include <cctype>
#include <cmath>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "fovea/base/limits.h"
#include "server/options.h"
#include "src/media/net/secret_filter.h"
#include "src/program/flag_names.h"

namespace fovea {

inline constexpr int kFailureExit = 1;
inline constexpr int kUsageExit = 2;

// CLI::Range lets NaN through.
inline CLI::Validator RealRange(double least, double most) {
  const CLI::Validator is_number(
      [](const std::string& text) {
        return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
      },
      "");
  return CLI::Range(least, most) & is_number;
}

inline CLI::Option* AddThreadsFlag(CLI::App& app, int& threads, const std::string& description) {
  return app.add_option("--threads", threads, description)->check(CLI::Range(1, 1024))->type_name("N");
}

inline void AddFrameLimitFlags(CLI::App& app, FrameLimits& limits) {
  app.add_option("--max-frame-side", limits.max_side, "The longest side of a picture, in pixels")
      ->check(CLI::Range(1, 1 << 20))
      ->capture_default_str()
      ->group("Limits");
  app.add_option("--max-frame-pixels", limits.max_pixels,
                 "The most pixels in a picture. Unless it is given, a video's may have " +
                     std::to_string(limits.max_video_pixels))
      ->each([&limits](const std::string& text) { limits.max_video_pixels = std::strtoll(text.c_str(), nullptr, 0); })
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str()
      ->group("Limits");
}

inline void AddPointLimitFlag(CLI::App& app, ServerLimits& limits) {
  app.add_option("--max-points", limits.points, "The most remembered points in one call")
      ->check(CLI::Range(1, kMostPoints))
      ->capture_default_str()
      ->group("Limits");
}

// --max-streams reads FOVEA_MAX_STREAMS, and --model of the command predict FOVEA_PREDICT_MODEL. A flag that a command
// shares with the program gets no variable of its own: the program's is read first, so the command line always wins.
inline void ReadFlagsFromEnvironment(CLI::App& command, const CLI::App& program, const std::string& prefix) {
  for (CLI::Option* flag : command.get_options()) {
    if (flag->get_lnames().empty() || flag == command.get_help_ptr()) continue;
    const std::string& name = flag->get_lnames().front();
    if (&command != &program && program.get_option_no_throw("--" + name) != nullptr) continue;
    std::string variable = prefix + name;
    for (char& letter : variable) letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
    flag->envname(variable);
  }
  for (CLI::App* inner : command.get_subcommands(nullptr)) {
    ReadFlagsFromEnvironment(*inner, program, inner->get_name().empty() ? prefix : prefix + inner->get_name() + "_");
  }
}

// The exit code, if the program has nothing more to do: it has printed its help, or how it was misused.
inline std::optional<int> ParseFlags(CLI::App& app, int argc, char** argv) {
  ReadFlagsFromEnvironment(app, app, "FOVEA_");
  app.set_version_flag("--version", "fovea " FOVEA_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream complaint;
    const int exit_code = app.exit(error, std::cout, complaint);
    std::cerr << SecretFilter({argv, argv + argc}).Hide(WithFlagNames(complaint.str()));
    return exit_code == 0 ? 0 : kUsageExit;
  }
  return std::nullopt;
}

}  // namespace fovea
