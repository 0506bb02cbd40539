#pragma once

#include <filesystem>
#include <fstream>

#include <absl/status/statusor.h>

#include "fovea/base/limits.h"
#include "fovea/frame/map.h"

namespace fovea {

// Reads maps from a NumPy array of height x width, or frames x height x width, one at a time. Further axes of length 1,
// for a batch or a channel, are ignored.
class NpyReader {
 public:
  static absl::StatusOr<NpyReader> Open(const std::filesystem::path& file, const FrameLimits& limits);

  int64_t frames() const { return frames_; }

  absl::StatusOr<Map> Read(int64_t frame);

 private:
  std::ifstream file_;
  int64_t start_ = 0;
  int64_t frames_ = 0;
  cv::Size size_;
  int depth_ = 0;
  bool long_integers_ = false;
  bool by_columns_ = false;
};

}  // namespace fovea
