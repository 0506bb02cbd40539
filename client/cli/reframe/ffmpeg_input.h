// Making the ffmpeg program see the pictures that fovea sees, whichever its version.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fovea/media/reader.h"

namespace fovea {

// The filters to put before a CropScript, each with its comma. `info` is the reader's after its first picture, which
// has `geometry`. InvalidArgument for a still that no filters can make all versions show alike.
absl::StatusOr<std::string> FfmpegInputFilters(const std::string& input, const MediaInfo& info,
                                               const Geometry& geometry);

struct FfmpegCommand {
  std::string line;                // For a shell.
  std::vector<std::string> notes;  // On sound that it leaves out, or that not every version can keep.
};

// The command that applies the script to the input.
FfmpegCommand FfmpegCommandFor(const std::string& input, const MediaInfo& info, const std::filesystem::path& script);

}  // namespace fovea
