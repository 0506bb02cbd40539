#pragma once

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

}  // namespace fovea
