#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/command_context.h"
#include "client/cli/input/stream_frames.h"
#include "client/cli/predict/prediction_files.h"

namespace fovea {

enum class LiveView { kNone, kStandardOutput, kWindow };

struct PredictTask {
  std::vector<std::string> inputs;
  std::filesystem::path out = "fovea-out";
  v1::PredictOptions options;
  PredictionFiles::Kinds kinds;
  bool kinds_chosen = false;        // By the user. Otherwise they follow an `out` that names a file or standard output.
  LiveView live = LiveView::kNone;  // Where the overlay goes as it is made. It takes a single input.
  std::optional<OverloadPolicy> overload;  // Unset for what suits each input.
};

// The kinds of file that a task writes, which are none if it prints. InvalidArgument if they do not fit its `out`.
absl::StatusOr<PredictionFiles::Kinds> KindsToWrite(const PredictTask& task);

// Streams each input through the server, writes its files and prints their names. It reports an input that fails and
// goes on to the next; the result is then false. An error means that nothing could be done.
absl::StatusOr<bool> Predict(const PredictTask& task, const CommandContext& context);

}  // namespace fovea
