// Where results may go.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "client/tools/console.h"
#include "client/tools/feeding/inputs.h"

namespace fovea {

absl::Status MakeFolder(const std::filesystem::path& folder);

// Makes the folder for the results, and names the sources whose own stem is taken.
absl::Status PrepareOutputs(const std::vector<Source>& sources, const std::filesystem::path& folder, Console& console);

// Whether a file of the layout is there for this stem, which includes the folder.
bool HasResults(const std::string& stem, const std::vector<std::string>& suffixes);

// Runs `work`, which writes what a stream brings, with a stem (and its folder) of its own: one that has no unfinished
// files, and no results either unless `may_replace`. If another command takes the stem first, `work` must return
// AlreadyExists before it reads, and gets the next. The unfinished files that it leaves are named on the console.
absl::Status Record(const Source& source, const OutputLayout& outputs, bool may_replace, Console& console,
                    const std::function<absl::Status(const std::string& stem)>& work);

// InvalidArgument if `result` is the very file that `input` reads: by any name, or as standard input ("-").
absl::Status CheckSparesInput(const std::filesystem::path& result, const std::filesystem::path& input);

}  // namespace fovea
