#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "src/base/pending_file.h"
#include "src/media/write/transcoder.h"

namespace fovea {

// Each frame's panes and quantiser offsets, kept between the passes in a nameless file, since a film's would fill
// memory.
class QpOffsetSpool {
 public:
  // The file lies beside `output`.
  static absl::StatusOr<QpOffsetSpool> Create(const std::filesystem::path& output);

  // Offsets are kept to a quarter of a step, from -32 to 32.
  absl::Status Add(const FrameRoi& roi);

  // Stops at the first error.
  absl::Status ForEach(const std::function<absl::Status(const FrameRoi&)>& use) const;

  int64_t frames() const { return frames_; }
  std::optional<double> FrameRate() const;  // The mean. Nothing for a single frame.
  cv::Size UsualSize() const;               // That of most plain cuts, made even. There must be one.

 private:
  explicit QpOffsetSpool(PendingFile file) : file_(std::move(file)) {}

  PendingFile file_;  // Never committed.
  int64_t frames_ = 0;
  Timestamp last_time_{};
  std::map<std::pair<int, int>, int64_t> frames_by_size_;
};

}  // namespace fovea
