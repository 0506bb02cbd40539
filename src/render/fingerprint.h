#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace fovea {

// 32 hexadecimal digits from a file's size and up to `end_bytes` of each end. Unlike the time of writing, they survive
// a copy. Empty for all but a regular file that can be read.
std::string FileFingerprint(const std::filesystem::path& path, int64_t end_bytes);

// The one that plans and densities hold of their source.
inline std::string SourceFingerprint(const std::filesystem::path& path) { return FileFingerprint(path, 1 << 16); }

}  // namespace fovea
