#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/table/gaze_format.h"

namespace fovea {

// The unit at the end of a column's name, as in "time_ms", "timeMs", "Time (s)" or "Recording timestamp [μs]".
std::optional<TimeUnit> TimeUnitInName(std::string_view name);

// Each name as it is, and then with each unit.
std::vector<std::string> WithTimeUnits(const std::vector<std::string>& names);

double MicrosecondsIn(TimeUnit unit);

}  // namespace fovea
