// Exports as files on this machine.
#pragma once

#include <filesystem>

#include "client/tools/workspace.h"
#include "fovea/client/models.h"

namespace fovea {

// The file appears whole or not at all, and is on the disk when this returns.
absl::Status ExportToFile(const Workspace& workspace, const std::string& reference, const std::filesystem::path& path);

absl::StatusOr<v1::ModelVersion> ImportFromFile(const Workspace& workspace, const std::filesystem::path& path,
                                                const v1::ImportModelRequest::Open& open);

}  // namespace fovea
