#pragma once

#include "client/cli/datasets/dataset.h"
#include "server/flags.h"

namespace fovea {

// The flags of any command that reads tables.
void AddTableFlags(CLI::App& app, TableOptions& options);

// Those, and the flags that say how to read gaze. The dataset's own path is the command's to declare.
void AddDatasetFlags(CLI::App& app, DatasetOptions& options);

}  // namespace fovea
