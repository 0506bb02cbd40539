// Exports as files on this machine.
#pragma once

#include <filesystem>

#include "client/cli/command_context.h"
#include "fovea/client/models.h"

namespace fovea {

// The file appears whole or not at all, and is on the disk when this returns.
absl::Status ExportToFile(const CommandContext& context, const std::string& reference,
                          const std::filesystem::path& path);

absl::StatusOr<v1::ModelVersion> ImportFromFile(const CommandContext& context, const std::filesystem::path& path,
                                                const v1::ImportModelRequest::Open& open);

}  // namespace fovea
