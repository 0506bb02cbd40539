// The table that `fovea anticipate` prints.
#pragma once

#include <string>

#include "fovea/v1/ball.pb.h"
#include "src/table/track_table.h"

namespace fovea {

// Each ends with a line feed.
std::string AnticipationHeader();
// `measured` fills the first columns.
std::string AnticipationLine(const TrackRow& measured, const v1::Ball& ball, bool has_z);

}  // namespace fovea
