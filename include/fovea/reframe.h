// Finds the crop window of another aspect ratio that keeps what people look at.
#pragma once

#include "fovea/render/job_options.h"

namespace fovea {

struct CropFileOptions {
  double aspect = 9.0 / 16;  // Width over height, from 0.01 to 100.
  bool live = false;         // Do not look ahead, and answer at once. Implied for a camera or a live URL.
  JobOptions job;
  // Called with the input's description, before the first window and on any thread. An error ends the job.
  std::function<absl::Status(const MediaInfo&, const Geometry&)> on_start;

  absl::Status Validate() const;
};

struct CroppedFrame {
  int64_t index = 0;
  Timestamp time{};
  cv::Size display_size;
  cv::Rect window;  // In pixels of the displayed picture, inside any black bars.
};

struct CropSummary {
  int64_t frames = 0;
  int64_t skipped = 0;  // Live frames that were skipped under load. Each keeps the window of the frame before.
};

// Reads a video, a still, a camera, a URL or standard input ("-"), and hands `use` each frame's window, in order and on
// the calling thread. An error from `use` ends the job. A file is planned a shot at a time, so its windows lag the
// reading by up to 360 frames. A damaged input gives the windows that it has, and then DataLoss. `should_stop` gives
// Cancelled for a file, and ends a stream without an error.
absl::StatusOr<CropSummary> CropFile(const std::string& input, const CropFileOptions& options,
                                     const std::function<absl::Status(const CroppedFrame&)>& use);

}  // namespace fovea
