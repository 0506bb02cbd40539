// Finds the lines of text in one stream.
#pragma once

#include <optional>

#include <absl/status/status.h>

namespace fovea {

// As in TextOptions.
struct TextFinderOptions {
  std::optional<float> min_score;
  std::optional<float> smallest_line;

  absl::Status Validate() const;
};

}  // namespace fovea
