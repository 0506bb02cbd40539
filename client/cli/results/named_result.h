#pragma once

#include "client/cli/results/result_folder.h"

namespace fovea {

// Refuses standard output, a folder, a URL and the extension of another format than `extension`, such as ".csv".
absl::Status CheckResultName(std::string_view flag, const std::filesystem::path& file, const std::string& extension);

// A result in a file that the user has named with a flag. Like any result, it replaces only one of the same input.
class NamedResult {
 public:
  // `extension` is that of what is written, such as ".csv". Fails if the file cannot or must not be written, so call it
  // before the work. With `grows`, the file is written at its UnfinishedPath() meanwhile.
  static absl::StatusOr<std::unique_ptr<NamedResult>> Open(std::string_view flag, const std::filesystem::path& file,
                                                           const std::string& extension, const std::string& input,
                                                           Console& console, bool grows = false);

  const Source& source() const { return sources_.front(); }

  // `commit` gives the written file the name that it is passed. Call it once.
  absl::Status Keep(std::function<absl::Status(const std::filesystem::path&)> commit,
                    ResultKind kind = ResultKind::kWhole);

 private:
  NamedResult() = default;

  std::vector<Source> sources_;  // Just one.
  std::unique_ptr<ResultFolder> folder_;
  std::unique_ptr<ResultSet> results_;
};

}  // namespace fovea
