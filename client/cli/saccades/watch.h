#pragma once

#include <filesystem>
#include <string>

#include "client/cli/command_context.h"
#include "client/head/head_options.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

struct WatchTask {
  std::string video;
  std::filesystem::path out = "fovea-out";
  v1::PredictOptions options;  // Without a motor map, the head is calibrated first.
  HeadOptions head;
  double span = 1.5;  // The video's size, in views.
  uint64_t seed = 1;
};

// Lets a simulated head watch a video. Prints where it looked, and writes what it saw to STEM.watched.mp4.
absl::Status WatchVideo(const WatchTask& task, const CommandContext& context);

}  // namespace fovea
