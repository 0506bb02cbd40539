// Encodes a video with its bits spent where people look, and reframes it if asked.
#pragma once

#include <filesystem>

#include "fovea/media/transcode_options.h"
#include "fovea/render/job_options.h"

namespace fovea {

struct EncodeSummary : TranscodeSummary {
  bool live = false;      // The input was a camera or a live URL.
  bool complete = false;  // The input was read to its end, or was live and was stopped.
};

struct EncodeOptions {
  using Commit = std::function<absl::Status(const std::filesystem::path& name)>;

  std::optional<double> aspect;  // Width over height, such as 9.0 / 16. Unset keeps the whole picture.
  double strength = 1;           // From 0 to 2: how far the bits follow the gaze. 0 spreads them as usual.
  TranscodeOptions video;
  JobOptions job;
  // For a caller with its own rules for names. It gets the finished video, complete or not, and may commit it under a
  // name in the output's folder.
  std::function<absl::Status(const EncodeSummary&, const Commit&)> keep;

  absl::Status Validate() const;
};

// Writes a video, a camera, a URL or standard input ("-") as an MP4, with its sound and subtitles.
//
// `output` appears, or is replaced, only when the result is complete, and it may not be the input. A damaged input is
// an error; what could be encoded is kept as STEM.unfinished.mp4, unless that name is taken. A file is read at least
// twice, and leaves nothing if the job is cancelled. Any other input takes one pass and grows under the unfinished
// name, so that not even a crash loses it.
absl::StatusOr<EncodeSummary> EncodeFile(const std::string& input, const std::filesystem::path& output,
                                         const EncodeOptions& options = {});

}  // namespace fovea
