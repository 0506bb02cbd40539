#pragma once

#include <filesystem>
#include <fstream>

#include <absl/status/statusor.h>

#include "fovea/base/limits.h"
#include "fovea/frame/map.h"
#include "src/base/pending_file.h"

namespace fovea {

// Writes densities as one NumPy array of float32, frames x height x width, without holding them in memory.
class NpyWriter {
 public:
  explicit NpyWriter(PendingFile file) : file_(std::move(file)) {}

  // A density of another size than the first is resampled. An empty one, for a frame without an answer, repeats the
  // one before (at the start, the one after), so that rows and frames stay in step.
  absl::Status Add(const Map& density);

  // `name` is as for PendingFile::Commit().
  absl::Status Finish(const std::filesystem::path& name = {});

 private:
  absl::Status WriteHeader();

  PendingFile file_;
  Map last_;
  int64_t added_ = 0;
  int64_t written_ = 0;
};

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
