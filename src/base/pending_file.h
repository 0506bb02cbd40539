#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include <absl/status/statusor.h>

namespace fovea {

// Gets a file's bytes in their order.
using ByteSink = std::function<absl::Status(std::string_view)>;

// A file that appears whole or not at all. Until Commit() it has no name, so that not even a killed process leaves a
// part behind; on file systems that cannot do that it has a hidden name beside the final one.
class PendingFile {
 public:
  // Refuses to take the place of a folder, a link, a pipe or a device.
  static absl::StatusOr<PendingFile> Create(const std::filesystem::path& destination);

  // For what cannot be made again: until Commit() it is at UnfinishedPath(), and stays there however the process ends,
  // unless it is empty. AlreadyExists if that name is taken.
  static absl::StatusOr<PendingFile> CreateUnfinished(const std::filesystem::path& destination);

  PendingFile(PendingFile&& other) noexcept;
  PendingFile& operator=(PendingFile&&) = delete;
  ~PendingFile();  // Discards the file, unless it was committed or is meant to stay.

  // Opens the file under way, for libraries that write by name. They must be done with it before Commit().
  const std::filesystem::path& working_path() const { return working_path_; }

  // Unbuffered. One that fails adds nothing to the end, so the file stays whole.
  absl::Status Append(std::string_view bytes);
  absl::Status Overwrite(int64_t offset, std::string_view bytes);

  // Gives the file its name, in place of any file of that name. `name` is another path in the same folder.
  absl::Status Commit(const std::filesystem::path& name = {});

  // Likewise, and waits until the file and its name are on the disk.
  absl::Status CommitDurably(const std::filesystem::path& name = {});

  // Removes even one that is meant to stay.
  void Discard();

 private:
  PendingFile() = default;
  absl::Status LastError() const;

  std::filesystem::path destination_;
  std::filesystem::path hidden_path_;
  std::filesystem::path working_path_;
  int descriptor_ = -1;
  int64_t size_ = 0;
  bool stays_ = false;
};

// "talk.unfinished.mp4" for "talk.mp4".
std::filesystem::path UnfinishedPath(const std::filesystem::path& destination);

// Writes a small file whole or not at all.
absl::Status WriteWholeFile(const std::filesystem::path& destination, std::string_view bytes);

// With its parents. It may exist.
absl::Status MakeFolder(const std::filesystem::path& folder);

// InvalidArgument if `result` is the very file that `input` reads: by any name, or as standard input ("-").
absl::Status CheckSparesInput(const std::filesystem::path& result, const std::filesystem::path& input);

}  // namespace fovea
