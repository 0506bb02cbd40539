#include "src/table/time_units.h"

#include <utility>

#include "src/table/header.h"

namespace fovea {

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
  const size_t last_word = name.find_last_of(" _-.[(");
  if (last_word == std::string_view::npos) return std::nullopt;
  const std::string key = NameKey(name.substr(last_word));
  for (const auto& [spelling, unit] : kSpellings) {
    if (key == spelling) return unit;
  }
  return std::nullopt;
}

double MicrosecondsIn(TimeUnit unit) {
  constexpr double kByUnit[] = {1e6, 1e3, 1, 1e-3};
  return kByUnit[static_cast<int>(unit)];
}

}  // namespace fovea
