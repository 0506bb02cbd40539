#include "client/tools/feeding/outputs.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "fovea/base/pending_file.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

void SayRenamed(const Source& source, const std::string& stem, Console& console) {
  console.Say(fmt::format("{}: its name is taken, so its results are named {}", source.label, stem));
}

std::vector<std::string> UnfinishedFiles(const std::string& stem, const std::vector<std::string>& suffixes) {
  std::vector<std::string> files;
  for (const std::string& suffix : suffixes) {
    std::error_code ignored;
    if (const auto file = UnfinishedPath(stem + suffix); exists(file, ignored)) files.push_back(file);
  }
  return files;
}

}  // namespace

absl::Status MakeFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? absl::ErrnoToStatus(error.value(), "cannot make the folder " + folder.string()) : absl::OkStatus();
}

absl::Status PrepareOutputs(const std::vector<Source>& sources, const std::filesystem::path& folder, Console& console) {
  FOVEA_RETURN_IF_ERROR(MakeFolder(folder));
  for (const Source& source : sources) {
    if (source.renamed) SayRenamed(source, source.stem, console);
  }
  return absl::OkStatus();
}

bool HasResults(const std::string& stem, const std::vector<std::string>& suffixes) {
  return std::ranges::any_of(suffixes, [&](const std::string& suffix) {
    std::error_code ignored;
    return std::filesystem::exists(stem + suffix, ignored);
  });
}

absl::Status Record(const Source& source, const OutputLayout& outputs, bool may_replace, Console& console,
                    const std::function<absl::Status(const std::string& stem)>& work) {
  for (int number = 1;; ++number) {
    const std::string name = number == 1 ? source.stem : fmt::format("{}-{}", source.stem, number);
    const std::string stem = outputs.folder / name;
    if (number > 1 && source.stems_in_use && source.stems_in_use->contains(absl::AsciiStrToLower(name))) continue;
    if (!UnfinishedFiles(stem, outputs.suffixes).empty()) continue;
    if ((!may_replace || number > 1) && HasResults(stem, outputs.suffixes)) continue;
    if (number > 1) SayRenamed(source, name, console);
    absl::Status status = work(stem);
    if (absl::IsAlreadyExists(status)) continue;
    for (const std::string& file : UnfinishedFiles(stem, outputs.suffixes)) {
      console.Say(fmt::format("{}: what was recorded is kept in {}", source.label, file));
    }
    return status;
  }
}

absl::Status CheckSparesInput(const std::filesystem::path& result, const std::filesystem::path& input) {
  std::error_code missing;
  if (!std::filesystem::equivalent(result, input == "-" ? "/dev/stdin" : input, missing)) return absl::OkStatus();
  return InvalidArgument("{} is an input, and would be replaced; choose another name", result.string());
}

}  // namespace fovea
