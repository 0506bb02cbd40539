#pragma once

#include <CLI/CLI.hpp>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <opencv2/core/types.hpp>

namespace fovea {

// Throws CLI::ValidationError unless `text` is a width and a height, both above 0.
inline cv::Size ParseSizeFlag(const std::string& flag, const std::string& text) {
  const std::vector<std::string> sides = absl::StrSplit(text, absl::ByAnyChar("xX:"));
  cv::Size size;
  if (sides.size() != 2 || !absl::SimpleAtoi(sides[0], &size.width) || !absl::SimpleAtoi(sides[1], &size.height) ||
      size.empty()) {
    throw CLI::ValidationError(flag, text + " is not a size such as 1920x1080");
  }
  return size;
}

}  // namespace fovea
