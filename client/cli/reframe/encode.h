#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/reframe/attention.h"

namespace fovea {

struct EncodeTask {
  std::vector<std::string> inputs;
  std::filesystem::path out = "fovea-out";
  AttentionSettings attention;
  double strength = 1;  // Scales the offsets to the quantiser.
  TranscodeOptions video;
};

// Writes each input as STEM.mp4 and prints that name. It reports an input that fails and goes on to the next; the
// result is then false. An error means that nothing could be done.
absl::StatusOr<bool> EncodeVideos(const EncodeTask& task, const CommandContext& context);

}  // namespace fovea
