#include "server/access/watched_files.h"

#include <filesystem>

#include "fovea/base/status.h"
#include "src/base/secret_file.h"

namespace fovea {

WatchedFiles::WatchedFiles(std::vector<File> files) : files_(std::move(files)), contents_(Read()) {
  for (const File& file : files_) {
    std::error_code ignored;
    rereadable_ = rereadable_ && (file.path.empty() || std::filesystem::is_regular_file(file.path, ignored));
  }
}

bool WatchedFiles::Changed() {
  if (!rereadable_) return false;
  const Contents before = std::exchange(last_read_, Read());
  if (last_read_ != before || last_read_ == contents_) return false;
  contents_ = last_read_;
  return true;
}

WatchedFiles::Contents WatchedFiles::Read() const {
  std::vector<std::string> contents;
  for (const File& file : files_) {
    FOVEA_ASSIGN_OR_RETURN(contents.emplace_back(), ReadSecretFile(file.path, file.flag));
  }
  return contents;
}

}  // namespace fovea
