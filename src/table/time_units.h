#pragma once

#include <optional>
#include <string_view>

#include "fovea/table/gaze_format.h"

namespace fovea {

// The unit at the end of a column's name, as in "time_ms", "Time (s)" or "Recording timestamp [μs]".
std::optional<TimeUnit> TimeUnitInName(std::string_view name);

double MicrosecondsIn(TimeUnit unit);

}  // namespace fovea
