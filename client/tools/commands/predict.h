#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/tools/commands/prediction_files.h"
#include "client/tools/feeding/feed.h"
#include "client/tools/workspace.h"

namespace fovea {

enum class LiveView { kNone, kStandardOutput, kWindow };

struct PredictTask {
  std::vector<std::string> inputs;
  std::filesystem::path out = "fovea-out";
  v1::PredictOptions options;
  PredictionFiles::Kinds kinds;
  LiveView live = LiveView::kNone;  // Where the overlay goes as it is made. It takes a single input.
  std::optional<Pace> pace;         // Unset for what suits each input.
};

// Streams each input through the server, writes its files and prints their names. It reports an input that fails and
// goes on to the next; the result is then false. An error means that nothing could be done.
absl::StatusOr<bool> Predict(const PredictTask& task, const Workspace& workspace);

}  // namespace fovea
