#include "client/cli/input/outputs.h"

#include "fovea/base/status.h"

namespace fovea {

absl::Status MakeFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? absl::ErrnoToStatus(error.value(), "cannot make the folder " + folder.string()) : absl::OkStatus();
}

absl::Status CheckSparesInput(const std::filesystem::path& result, const std::filesystem::path& input) {
  std::error_code missing;
  if (!std::filesystem::equivalent(result, input == "-" ? "/dev/stdin" : input, missing)) return absl::OkStatus();
  return InvalidArgument("{} is an input, and would be replaced; choose another name", result.string());
}

}  // namespace fovea
