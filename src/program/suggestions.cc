// Guessing what the user means, by a word that is mistyped or not yet finished.
#include <numeric>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "src/program/usage.h"

namespace fovea {
namespace {

// The letters to add, drop, change or swap with their neighbour.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1), above, two_above;
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above = std::exchange(above, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({row[j - 1] + 1, above[j] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

// The names and descriptions of a command's flags, or of its subcommands.
std::vector<std::pair<std::string, std::string>> WordsOf(const CLI::App& command, bool flags) {
  std::vector<std::pair<std::string, std::string>> words;
  for (const CLI::Option* flag : command.get_options()) {
    if (flags && flag->nonpositional()) words.emplace_back(flag->get_name(), flag->get_description());
  }
  for (const CLI::App* inner : command.get_subcommands(nullptr)) {
    if (!flags) words.emplace_back(inner->get_name(), SummaryOf(*inner));
  }
  return words;
}

// Empty if no flag or subcommand is near. An abbreviation counts as one typo.
std::string NearestWord(const CLI::App& command, const std::string& typed) {
  const auto bare = [](const std::string& word) {
    return word.substr(std::min(word.find_first_not_of('-'), word.size()));
  };
  const std::string wanted = absl::AsciiStrToLower(bare(typed));
  std::string nearest;
  for (size_t least = (wanted.size() + 2) / 3 + 1;
       const auto& [word, description] : WordsOf(command, typed.starts_with('-'))) {
    const size_t distance = std::min(EditDistance(wanted, bare(word)), bare(word).starts_with(wanted) ? 1 : least);
    if (distance < least) std::tie(least, nearest) = std::pair(distance, word);
  }
  return nearest;
}

// Empty unless the first word that the command could not use is a flag, or stands where a subcommand belongs.
std::string UnknownWordError(const CLI::App& command) {
  const std::vector<std::string> unused = command.remaining();
  const std::vector<const CLI::App*> inner = command.get_subcommands(nullptr);
  if (unused.empty() || unused.front() == "--" || unused.front() == "-") return "";
  const std::string name = FullName(command), &word = unused.front();
  if (word.starts_with('-')) {
    const std::string flag = word.substr(0, word.find_first_of("=:")), nearest = NearestWord(command, flag);
    return fmt::format("there is no flag {}.{}", flag, nearest.empty() ? "" : " Did you mean " + nearest + "?");
  }
  if (inner.empty()) return "";
  std::string meant = NearestWord(command, word);
  const bool is_input = word.find_first_of("./") != std::string::npos || CLI::ExistingPath(word).empty();
  const bool takes_input = !inner.front()->get_options(&CLI::Option::get_positional).empty();
  if (meant.empty() && is_input && takes_input) meant = inner.front()->get_name() + " " + word;
  return fmt::format("'{}' is not a command.{}", word,
                     meant.empty() ? "" : " Did you mean '" + name + " " + meant + "'?");
}

}  // namespace

std::string UsageError(const CLI::App& program, const CLI::ParseError& error) {
  const auto say = [](const CLI::App& command, const std::string& what) {
    return fmt::format("{0}: {1}\nRun '{0} --help' for examples and more.\n", FullName(command), what);
  };
  // A typo comes first, since it may be the cause of CLI11's error, such as a required flag that seems to be missing.
  const CLI::App* command = &program;
  for (;; command = command->get_subcommands().front()) {
    if (const std::string unknown = UnknownWordError(*command); !unknown.empty()) return say(*command, unknown);
    if (command->get_subcommands().empty()) break;
  }
  const bool lacks_command = error.get_name() == "RequiredError" && command->get_require_subcommand_min() > 0;
  return lacks_command ? Help(*command, /*all=*/false) : say(*command, error.what());
}

std::string Completions(const CLI::App& program, std::vector<std::string> words) {
  const std::string last = words.back();
  words.pop_back();
  const CLI::App* command = &program;
  const CLI::Option* flag = nullptr;  // The one whose value comes next.
  for (const std::string& word : words) {
    if (std::exchange(flag, nullptr) != nullptr) continue;
    if (word.starts_with("--")) flag = command->get_option_no_throw(word);
    if (flag != nullptr && ValueOf(*flag).name.empty()) flag = nullptr;
    for (const CLI::App* inner : command->get_subcommands(nullptr)) command = inner->check_name(word) ? inner : command;
  }
  const size_t equals = last.find('=');
  if (flag == nullptr && last.starts_with("--") && equals != std::string::npos) {
    flag = command->get_option_no_throw(last.substr(0, equals));
  }
  auto candidates = WordsOf(*command, /*flags=*/last.starts_with('-'));
  if (flag != nullptr) {
    const FlagValue value = ValueOf(*flag);
    if (value.name.ends_with("FILE") || value.name.ends_with("PATH")) return ":files\n";
    if (value.name == "DIR") return ":folders\n";
    const std::string finished = last.substr(0, last.find_last_of(flag->get_delimiter() == ',' ? "=," : "=") + 1);
    candidates.clear();
    for (const std::string& choice : value.choices) candidates.emplace_back(finished + choice, "");
  }
  const auto is_path = [](const CLI::Option* one) { return one->get_positional() && ValueOf(*one).name != "NAME"; };
  if (flag == nullptr && candidates.empty() && !command->get_options(is_path).empty()) return ":files\n";
  std::string lines;
  for (const auto& [word, description] : candidates)
    lines += word.starts_with(last) ? word + '\t' + description + '\n' : "";
  return lines;
}

}  // namespace fovea
