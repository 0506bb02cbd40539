// Where a command writes, by its --out.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea {

// Results are FOLDER/STEM + a suffix.
struct OutputLayout {
  std::filesystem::path folder;
  std::vector<std::string> suffixes;  // All that the command can write, whether or not this run does.
  bool for_stills = true;             // Otherwise the stills in a folder are passed over.
  std::string shape;                  // Such as the aspect. Results that differ in it never replace each other.
  std::filesystem::path file_name;    // Set if the user has named the one result, which then has the one suffix.
  std::map<std::string, std::string> shapes_by_suffix;  // Where these differ from `shape`.
  bool has_other_suffixes = false;                      // Other runs of the command write suffixes that are not listed.
};

bool IsStandardOutput(const std::filesystem::path& out);

// `out` is a folder, unless it is named like a file. Then it is the result with that extension, and InvalidArgument if
// there is none such. So is standard output.
absl::StatusOr<OutputLayout> LayoutOf(const std::filesystem::path& out, std::vector<std::string> suffixes);

// The layout of one result that the user has named, whatever its extension.
OutputLayout LayoutOfFile(const std::filesystem::path& file, std::string suffix);

}  // namespace fovea
