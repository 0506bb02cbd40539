#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace fovea::store {

// The name of the network file system that the path lies on, or would if it were made. Nothing for a local one.
std::optional<std::string> NetworkFileSystemOf(const std::filesystem::path& path);

}  // namespace fovea::store
