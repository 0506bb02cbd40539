#pragma once

#include <filesystem>
#include <optional>

namespace fovea {

// The cores' worth of CPU time that this process's control groups allow, of version 1 or 2. Nothing if they set no
// limit. `root` is where /proc and /sys are found.
std::optional<double> CpuQuota(const std::filesystem::path& root = "/");

}  // namespace fovea
