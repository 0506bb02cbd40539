#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "client/cli/console.h"
#include "client/cli/input/folder_listing.h"
#include "client/cli/results/output_layout.h"

namespace fovea {

// One thing to read: a file, a camera, a URL or standard input.
struct Source {
  std::string location;  // For MediaReader.
  std::string label;     // For messages and rows. It holds none of a URL's secrets, and no other source has it.
  std::string name;      // A file's name without its folder, unless another source has that too. Else the label.
  std::string stem;      // The name of its results, unless that is taken.
  std::string identity;  // Its resolved path or its URL. Empty for a pipe or a camera, whose content never repeats.
  absl::Status error;    // Set for a folder with nothing to read.

  bool IsStream() const;
  bool LooksLikeStill() const;
};

// The sources that command-line arguments name, in their order. A folder stands for the videos and stills in and below
// it, by name, without hidden files and earlier results. It reports on `console` how many files it leaves out.
std::vector<Source> ListSources(const std::vector<std::string>& arguments, const OutputLayout& outputs,
                                Console* console = nullptr);

}  // namespace fovea
