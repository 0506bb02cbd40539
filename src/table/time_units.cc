#include "src/table/time_units.h"

#include <utility>

#include <absl/strings/ascii.h>

#include "src/table/header.h"

namespace fovea {
namespace {

// Empty if the name is a single word.
std::string_view LastWordOf(std::string_view name) {
  if (const size_t gap = name.find_last_of(" _-.[("); gap != std::string_view::npos) return name.substr(gap);
  for (size_t at = name.size(); at-- > 1;) {
    if (absl::ascii_islower(name[at - 1]) && absl::ascii_isupper(name[at])) return name.substr(at);
  }
  return {};
}

}  // namespace

std::optional<TimeUnit> TimeUnitInName(std::string_view name) {
  using enum TimeUnit;
  constexpr std::pair<std::string_view, TimeUnit> kSpellings[] = {{"s", kSeconds},
                                                                  {"sec", kSeconds},
                                                                  {"seconds", kSeconds},
                                                                  {"ms", kMilliseconds},
                                                                  {"msec", kMilliseconds},
                                                                  {"milliseconds", kMilliseconds},
                                                                  {"us", kMicroseconds},
                                                                  {"\u00B5s", kMicroseconds},
                                                                  {"\u03BCs", kMicroseconds},
                                                                  {"microseconds", kMicroseconds},
                                                                  {"ns", kNanoseconds}};
  const std::string key = NameKey(LastWordOf(name));
  for (const auto& [spelling, unit] : kSpellings) {
    if (key == spelling) return unit;
  }
  return std::nullopt;
}

std::vector<std::string> WithTimeUnits(const std::vector<std::string>& names) {
  std::vector<std::string> all;
  for (const std::string& name : names) {
    for (const char* unit : {"", "_s", "_ms", "_us", "_ns"}) all.push_back(name + unit);
  }
  return all;
}

double MicrosecondsIn(TimeUnit unit) {
  constexpr double kByUnit[] = {1e6, 1e3, 1, 1e-3};
  return kByUnit[static_cast<int>(unit)];
}

}  // namespace fovea
