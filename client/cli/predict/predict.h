// The work of `fovea predict`.
#pragma once

#include "client/cli/command_context.h"
#include "client/cli/predict/prediction_files.h"
#include "src/render/paced_reader.h"

namespace fovea {

enum class LiveView { kNone, kStandardOutput, kWindow };

struct PredictTask {
  std::vector<std::string> inputs;
  std::filesystem::path out = "fovea-out";
  // As the flags give them. `options` and `kinds` are worked out from these.
  std::vector<std::string> analyses = {"map", "fixations", "faces"};
  std::vector<std::string> write = {"jsonl", "overlay"};
  uint32_t fixations = 5;
  v1::PredictOptions options;
  PredictionFiles::Kinds kinds;
  bool kinds_chosen = false;        // By the user. Otherwise they follow an `out` that names a file or standard output.
  LiveView live = LiveView::kNone;  // Where the overlay goes as it is made. It takes a single input.
  std::optional<OverloadPolicy> overload;  // Unset for what suits each input.
};

// Streams each input through the server, writes its files and prints their names. It reports an input that fails and
// goes on to the next; the result is then false. An error means that nothing could be done.
absl::StatusOr<bool> Predict(const PredictTask& task, const CommandContext& context);

}  // namespace fovea
