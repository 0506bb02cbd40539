#pragma once

#include <opencv2/core/types.hpp>

#include "client/cli/command_context.h"
#include "client/cli/load/camera_load.h"

namespace fovea {

struct LoadTask {
  CameraLoad load;    // But for the clip. Its seconds leave out the warm-up.
  std::string input;  // What the cameras show. Empty for a drawn scene.
  cv::Size size{640, 360};
  bool full_size = false;  // The cameras do not shrink their pictures to what the server needs.
  double warm_up_seconds = 1;
  double period_seconds = 0;  // For a row of each period, before that of the whole run.
  double deadline_ms = 33;
};

// Runs the cameras, and prints a table of what became of their frames. False if any frame or stream failed.
absl::StatusOr<bool> RunLoad(const LoadTask& task, const CommandContext& context);

}  // namespace fovea
