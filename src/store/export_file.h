// One version as a file that moves between stores. docs/state.md gives the layout.
#pragma once

#include <string>

#include "fovea/base/limits.h"
#include "src/store/version.h"

namespace fovea {

// The most bytes that an export adds to its payload.
inline constexpr int64_t kMaxExportOverheadBytes = kMebibyte;

std::string EncodeExport(LoadedVersion loaded);

// Fails if the first bytes already show that DecodeExport() will. It passes if there are too few to tell.
absl::Status CheckExportStart(std::string_view start);

// InvalidArgument if the file is no export or a damaged one, FailedPrecondition if its format is newer.
absl::StatusOr<LoadedVersion> DecodeExport(std::string file);

}  // namespace fovea
