// What `fovea reframe` does once its flags are parsed.
#pragma once

#include "client/cli/command_context.h"
#include "fovea/reframe.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

struct ReframeTask {
  std::vector<std::string> inputs;
  std::filesystem::path out = "fovea-out";
  v1::SaliencyModel model;
  v1::FaceOptions faces;
  SceneOptions scene;
  ReframeOptions options;  // All but the job.
};

// Prints the names of the files. False if some inputs failed.
absl::StatusOr<bool> ReframeInputs(const ReframeTask& task, const CommandContext& context);

}  // namespace fovea
