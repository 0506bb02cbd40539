#include "client/tools/feeding/outputs.h"

#include "fovea/base/status.h"

namespace fovea {

absl::Status MakeFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? absl::ErrnoToStatus(error.value(), "cannot make the folder " + folder.string()) : absl::OkStatus();
}

absl::Status PrepareOutputs(const std::vector<Source>& sources, const std::filesystem::path& folder, Console& console) {
  FOVEA_RETURN_IF_ERROR(MakeFolder(folder));
  for (const Source& source : sources) {
    if (!source.renamed) continue;
    console.Say(fmt::format("{}: its name is taken, so its results are named {}", source.label, source.stem));
  }
  return absl::OkStatus();
}

absl::Status CheckSparesInput(const std::filesystem::path& result, const std::filesystem::path& input) {
  std::error_code missing;
  if (!std::filesystem::equivalent(result, input == "-" ? "/dev/stdin" : input, missing)) return absl::OkStatus();
  return InvalidArgument("{} is an input, and would be replaced; choose another name", result.string());
}

}  // namespace fovea
