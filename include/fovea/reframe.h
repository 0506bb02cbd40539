// Finds the window of another shape that holds what people look at.
#pragma once

#include "fovea/render/job_options.h"

namespace fovea {

struct CropFileOptions {
  double aspect = 9.0 / 16;  // Width over height, from 0.01 to 100.
  bool live = false;         // Use the past only and answer at once. A camera or a live URL always does.
  JobOptions job;
  // Hears how the input is stored, before the first window and on any thread. An error ends the job.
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
  int64_t skipped = 0;  // Those that a live input could not wait for. Each keeps the window of the frame before.
};

// Reads a video, a still, a camera, a URL or standard input ("-"), and hands `use` each frame's window, in order and on
// the calling thread. An error from `use` ends the job. A file is planned a shot at a time, so its windows trail the
// reading by up to 360 frames. A damaged input gives the windows that it has, and then DataLoss. `should_stop` gives
// Cancelled for a file, and ends a stream well.
absl::StatusOr<CropSummary> CropFile(const std::string& input, const CropFileOptions& options,
                                     const std::function<absl::Status(const CroppedFrame&)>& use);

}  // namespace fovea
