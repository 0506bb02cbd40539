#include "src/text/text_finder.h"

#include "fovea/base/status.h"

namespace fovea {

absl::Status TextFinderOptions::Validate() const {
  if (min_score && !(*min_score >= 0 && *min_score <= 1))
    return InvalidArgument("text.min_score is {}; it must be from 0 to 1", *min_score);
  if (smallest_line && !(*smallest_line >= 0.002F && *smallest_line <= 1))
    return InvalidArgument("smallest_line is {}; it must be from 0.002 to 1", *smallest_line);
  return absl::OkStatus();
}

}  // namespace fovea
