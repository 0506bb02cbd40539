#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <absl/status/status.h>

namespace fovea {

// One thing to read: a file, a camera, a URL or standard input.
struct Source {
  std::string location;  // For MediaReader.
  std::string label;     // For messages. It leaves out a URL's password and query.
  std::string stem;      // For the names of its results. No two sources share one.
  absl::Status error;    // Set for a folder with nothing to read.

  bool renamed = false;  // Its own stem was not free.
  // Those of all the command's sources, in lower case.
  std::shared_ptr<const std::set<std::string>> stems_in_use;

  bool IsStream() const;
  bool LooksLikeStill() const;
};

// Whether its extension is that of a video or a still.
bool IsNamedLikeMedia(const std::filesystem::path& file);

// Where a command writes: FOLDER/STEM + each of the suffixes.
struct OutputLayout {
  std::filesystem::path folder;
  std::vector<std::string> suffixes;
  bool for_stills = true;  // Otherwise the stills in a folder are passed over.
  // For results whose names could be anybody's: which of the files that are there may be replaced by a file's result.
  // Record() sees to a stream's.
  bool (*replaceable)(const std::filesystem::path&) = nullptr;
};

// The sources that command-line arguments name, in their order. A folder stands for the videos and stills in and below
// it, by name, without hidden files and earlier results. A stem that is taken, or whose results would replace a source
// or a file that must stay, gets "-2", "-3" and so on.
std::vector<Source> ListSources(const std::vector<std::string>& arguments, const OutputLayout& outputs);

}  // namespace fovea
