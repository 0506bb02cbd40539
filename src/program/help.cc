#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "src/program/usage.h"

namespace fovea {
namespace {

constexpr size_t kHelpWidth = 80;
constexpr size_t kDescriptionColumn = 26;

// Adds `text` to `line`, and goes on in further lines with `indent` spaces.
std::string Wrapped(std::string line, const std::string& text, size_t indent) {
  std::string lines;
  for (const absl::string_view word : absl::StrSplit(text, ' ')) {
    if (line.size() > indent && line.size() + 1 + word.size() > kHelpWidth) {
      lines += std::exchange(line, std::string(indent, ' ')) + '\n';
    }
    line += (line.size() > indent ? " " : "") + std::string(word);
  }
  return lines + line + '\n';
}

std::string HelpRow(const std::string& term, const std::string& description, size_t column) {
  const bool fits = term.size() + 4 <= column;
  return (fits ? "" : "  " + term + '\n') +
         Wrapped(fmt::format("  {:{}}", fits ? term : "", column - 2), description, column);
}

std::string FlagRow(const CLI::Option& flag, bool all) {
  if (flag.get_positional()) return HelpRow(flag.get_name(), flag.get_description(), kDescriptionColumn);
  FlagValue value = ValueOf(flag);
  std::string text = flag.get_description();
  if (const std::string words = absl::StrJoin(value.choices, "|"); !words.empty()) {
    const bool several = flag.get_delimiter() == ',', in_term = !several && words.size() < kDescriptionColumn;
    value.name = in_term ? words : several ? "LIST" : "NAME";
    if (!in_term)
      text += (several ? ". Any of these, with commas: " : ". One of: ") + absl::StrJoin(value.choices, ", ");
  }
  std::vector<std::string> notes;
  if (flag.get_required()) notes.emplace_back("required");
  if (all && !value.range.empty()) notes.push_back(value.range);
  const std::string by_default = absl::StrReplaceAll(flag.get_default_str(), {{"[", ""}, {"]", ""}, {"{}", ""}});
  if (!value.name.empty() && !by_default.empty()) notes.push_back("default: " + by_default);
  for (const CLI::Option* other : flag.get_needs()) notes.push_back("needs " + other->get_name());
  for (const CLI::Option* other : flag.get_excludes()) notes.push_back("not with " + other->get_name());
  if (!notes.empty()) text += " (" + absl::StrJoin(notes, "; ") + ")";
  if (all && !flag.get_envname().empty()) text += " [$" + flag.get_envname() + "]";
  const std::string names = absl::StrReplaceAll(flag.get_name(false, true), {{",", ", "}});
  return HelpRow(value.name.empty() ? names : names + " " + value.name, text, kDescriptionColumn);
}

// Under the titles of their groups, whose commands are declared one after the other.
std::string CommandRows(const CLI::App& command) {
  std::string rows, group;
  for (const CLI::App* inner : command.get_subcommands(nullptr)) {
    if (std::exchange(group, inner->get_group()) != inner->get_group()) rows += "\n" + group + ":\n";
    rows += HelpRow(inner->get_name(), SummaryOf(*inner), 14);
  }
  return rows;
}

}  // namespace

// CLI11 tells of a flag's checks only in its type's name: "TEXT:{a,b}" or "FLOAT:FLOAT in [0 - 1]".
FlagValue ValueOf(const CLI::Option& flag) {
  if (flag.get_items_expected_max() == 0) return {};
  const std::string type = flag.get_type_name();
  const auto between = [&](std::string_view open, char close) {
    const size_t at = type.find(open), start = at + open.size();
    return at == std::string::npos ? "" : type.substr(start, type.find(close, start) - start);
  };
  FlagValue value = {.choices = absl::StrSplit(between(":{", '}'), ',', absl::SkipEmpty()),
                     .range = absl::StrReplaceAll(between(" in [", ']'), {{" - ", " to "}})};
  const bool checked = !value.choices.empty() || !value.range.empty();
  value.name = checked ? type.substr(0, type.find(':')) : type;
  if (value.name.ends_with("INT") || value.name == "FLOAT") value.name = value.name == "FLOAT" ? "NUMBER" : "N";
  return value;
}

const CLI::App& ChosenCommand(const CLI::App& program) {
  return program.get_subcommands().empty() ? program : ChosenCommand(*program.get_subcommands().front());
}

std::string FullName(const CLI::App& command) {
  return (command.get_parent() != nullptr ? FullName(*command.get_parent()) + " " : "") + command.get_name();
}

std::string SummaryOf(const CLI::App& command) {
  return command.get_description().substr(0, command.get_description().find('\n'));
}

std::string Help(const CLI::App& command, bool all) {
  const std::string name = FullName(command), commands = CommandRows(command);
  std::string usage = name + (commands.empty() ? " [OPTIONS]" : " COMMAND [OPTIONS]"), arguments;
  std::map<std::string, std::string> flags;  // By group.
  for (const CLI::Option* flag : command.get_options()) {
    (flag->get_positional() ? arguments : flags[flag->get_group()]) += FlagRow(*flag, all);
    if (flag->get_positional()) usage += " " + CLI::Formatter().make_option_usage(flag);
  }
  std::string help =
      fmt::format("Examples:\n  {}\n\nUsage: {}\n\n{}{}{}", absl::StrReplaceAll(command.get_footer(), {{"\n", "\n  "}}),
                  usage, Wrapped("", absl::StrReplaceAll(command.get_description() + ".", {{"\n", ". "}}), 0),
                  arguments.empty() ? "" : "\nArguments:\n" + arguments, commands);
  std::string advanced, advanced_titles;
  for (const std::string& group : command.get_groups()) {
    const size_t mark = group.find(" (advanced)");
    if (mark != std::string::npos) advanced_titles += "\n  " + group.substr(0, mark);
    (mark == std::string::npos ? help : advanced) += "\n" + group.substr(0, mark) + ":\n" + flags[group];
  }
  if (all) return help + advanced;
  if (!commands.empty()) help += fmt::format("\nRun '{} COMMAND --help' for a command's examples and flags.", name);
  return help + fmt::format("\nRun '{} --help-all' for the advanced flags:{}\n", name, advanced_titles);
}

}  // namespace fovea
