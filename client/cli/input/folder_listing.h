// What a folder stands for as an input.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <absl/status/status.h>

namespace fovea {

bool IsNamedLikeStill(const std::filesystem::path& file);

// Whether its extension is that of a video or a still.
bool IsNamedLikeMedia(const std::filesystem::path& file);

// Absolute, and without links. It need not exist.
std::filesystem::path ResolvedPath(const std::filesystem::path& path);

struct FolderListing {
  std::vector<std::filesystem::path> files;                  // In the order of their paths.
  std::map<std::filesystem::path, absl::Status> unreadable;  // Folders.
  std::map<std::string, int> left_out;                       // By reason, such as "hidden", or by extension.

  // Such as "left out 3: 1 hidden, 2 .txt". Empty if nothing was.
  std::string DescribeLeftOut() const;
};

// The videos in and below a folder, and the stills if they are wanted, known by their extensions.
FolderListing ListFolder(const std::filesystem::path& folder, bool with_stills,
                         const std::function<bool(const std::filesystem::path&)>& is_result);

}  // namespace fovea
