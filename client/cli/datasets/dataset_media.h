#pragma once

#include "client/cli/datasets/dataset.h"
#include "client/cli/datasets/dataset_files.h"

namespace fovea {

// An item with its size and duration, but no name or gaze yet. Decodes one picture at most.
absl::StatusOr<DatasetItem> ProbeMedia(const MediaFile& file, const FrameLimits& limits);

}  // namespace fovea
