#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/command_context.h"
#include "fovea/v1/face.pb.h"

namespace fovea {

struct FacesTask {
  std::vector<std::string> inputs;
  v1::FaceOptions options;
  bool explain = false;  // Writes OUT/STEM.explain.png for each input's first frame.
  std::filesystem::path out = "fovea-out";
};

// Prints a row for each face: those of the stills in their order, and then those of the other inputs. It reports an
// input that fails and goes on to the next; the result is then false. An error means that nothing could be done.
absl::StatusOr<bool> ListFaces(const FacesTask& task, const CommandContext& context);

}  // namespace fovea
