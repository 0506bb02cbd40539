#include "client/cli/flags/aspect_flag.h"

#include <optional>

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "src/reframe/framing.h"

namespace fovea {
namespace {

std::optional<double> ParseAspect(const std::string& text) {
  const std::string plain = absl::StrReplaceAll(text, {{"/", ":"}, {"x", ":"}, {"X", ":"}, {"×", ":"}});
  const std::vector<std::string> sides = absl::StrSplit(plain, ':');
  // "2,39:1" has a decimal comma, but "9,16" alone is more likely two sides.
  const auto read = [&](const std::string& side, double& value) {
    return absl::SimpleAtod(sides.size() == 2 ? absl::StrReplaceAll(side, {{",", "."}}) : side, &value) && value > 0;
  };
  double width = 0, height = 1;
  if (sides.size() > 2 || !read(sides[0], width) || (sides.size() == 2 && !read(sides[1], height))) return std::nullopt;
  return width / height;
}

}  // namespace

CLI::Option* AddAspectFlag(CLI::App& app, const std::function<void(double)>& set, const std::string& description) {
  const auto parse = [set](const std::string& text) {
    const std::optional<double> aspect = ParseAspect(text);
    if (!aspect || !CheckAspect(*aspect).ok()) {
      throw CLI::ValidationError(
          "--aspect", fmt::format("'{}' is not an aspect from 1:{} to {}:1; write WIDTH:HEIGHT, such as 9:16 or 2.39:1",
                                  text, 1 / kNarrowestAspect, kWidestAspect));
    }
    set(*aspect);
  };
  return app.add_option_function<std::string>("--aspect", parse, description)->type_name("W:H");
}

}  // namespace fovea
