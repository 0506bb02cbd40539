#pragma once

#include "client/cli/command.h"
#include "fovea/v1/face.pb.h"

namespace fovea {

// --smallest-face, and the model and the least score under these names. `options` must outlive the parsing.
void AddFaceFlags(CLI::App& app, const std::string& model_flag, const std::string& score_flag,
                  v1::FaceOptions& options);

Command AddFacesCommand(CLI::App& parent);
Command AddTrainFacesCommand(CLI::App& train);

}  // namespace fovea
