#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea {

// Small files of secrets that belong together, and that may be replaced at any time. Not thread-safe.
class WatchedFiles {
 public:
  struct File {
    std::string flag;  // Messages name this and not the path, which may be a secret given by mistake.
    std::string path;  // If it is empty, so is the content.
  };
  using Contents = absl::StatusOr<std::vector<std::string>>;

  explicit WatchedFiles(std::vector<File> files);

  const Contents& contents() const { return contents_; }

  // Reads the files again. A change counts once two reads in a row agree, so that a half-written file does not.
  bool Changed();

  // The next content that settles counts as a change, even if it is the same.
  void ReportAgain() { contents_ = last_read_ = Contents(); }

 private:
  Contents Read() const;

  std::vector<File> files_;
  Contents contents_;
  Contents last_read_;
  bool rereadable_ = true;  // A pipe is not.
};

}  // namespace fovea
