#include "src/base/pending_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "fovea/base/status.h"
#include "src/base/random_id.h"

namespace fovea {

namespace {

absl::Status CheckIsReplaceable(const std::filesystem::path& destination) {
  std::error_code error;
  const std::filesystem::file_status there = symlink_status(destination, error);
  if (destination == "-" || !destination.has_filename() || (exists(there) && !is_regular_file(there))) {
    return InvalidArgument("cannot write {}: it is not a plain file; name one", destination.string());
  }
  if (error == std::errc::filename_too_long)
    return InvalidArgument("cannot write {}: the name is too long", destination.string());
  return absl::OkStatus();
}

}  // namespace

std::filesystem::path UnfinishedPath(const std::filesystem::path& destination) {
  return std::filesystem::path(destination).replace_extension(".unfinished" + destination.extension().string());
}

absl::StatusOr<PendingFile> PendingFile::CreateUnfinished(const std::filesystem::path& destination) {
  FOVEA_RETURN_IF_ERROR(CheckIsReplaceable(destination));
  PendingFile file;
  file.destination_ = destination;
  file.working_path_ = file.hidden_path_ = UnfinishedPath(destination);
  file.stays_ = true;
  file.descriptor_ = open(file.working_path_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  if (file.descriptor_ >= 0) return file;
  if (errno != EEXIST) return file.LastError();
  return Error(absl::StatusCode::kAlreadyExists, "{} holds another recording; move it, or choose another name",
               file.working_path_.string());
}

absl::StatusOr<PendingFile> PendingFile::Create(const std::filesystem::path& destination) {
  FOVEA_RETURN_IF_ERROR(CheckIsReplaceable(destination));
  const std::filesystem::path folder = destination.has_parent_path() ? destination.parent_path() : ".";
  PendingFile file;
  file.destination_ = destination;
  file.hidden_path_ = folder / fmt::format(".fovea-{}.part", RandomId());
  file.descriptor_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  file.working_path_ = fmt::format("/proc/self/fd/{}", file.descriptor_);
  if (file.descriptor_ < 0) {
    file.descriptor_ = open(file.hidden_path_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    file.working_path_ = file.hidden_path_;
  }
  if (file.descriptor_ < 0) return file.LastError();
  return file;
}

PendingFile::PendingFile(PendingFile&& other) noexcept
    : destination_(std::move(other.destination_)),
      hidden_path_(std::move(other.hidden_path_)),
      working_path_(std::move(other.working_path_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_),
      stays_(other.stays_) {}

PendingFile::~PendingFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  if (!stays_ || size_ == 0) Discard();
}

void PendingFile::Discard() { unlink(std::exchange(hidden_path_, {}).c_str()); }

absl::Status PendingFile::Append(std::string_view bytes) { return Overwrite(size_, bytes); }

absl::Status PendingFile::Overwrite(int64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (written < 0) {
      const absl::Status error = LastError();
      std::ignore = ftruncate(descriptor_, size_);
      return error;
    }
    bytes.remove_prefix(written);
    offset += written;
  }
  size_ = std::max(size_, offset);
  return absl::OkStatus();
}

absl::Status PendingFile::Commit(const std::filesystem::path& name) {
  if (!name.empty()) {
    FOVEA_RETURN_IF_ERROR(CheckIsReplaceable(name));
    destination_ = name;
  }
  // A link cannot replace a file, so the name comes in two steps.
  if (working_path_ != hidden_path_ &&
      linkat(AT_FDCWD, working_path_.c_str(), AT_FDCWD, hidden_path_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    return LastError();
  }
  if (rename(hidden_path_.c_str(), destination_.c_str()) != 0) return LastError();
  return absl::OkStatus();
}

absl::Status PendingFile::CommitDurably(const std::filesystem::path& name) {
  if (fsync(descriptor_) != 0) return LastError();
  FOVEA_RETURN_IF_ERROR(Commit(name));
  if (const int folder = open(hidden_path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    fsync(folder);  // Not every file system can.
    close(folder);
  }
  return absl::OkStatus();
}

absl::Status PendingFile::LastError() const {
  const int error = errno;
  return absl::ErrnoToStatus(error, fmt::format("cannot write {}", destination_.string()));
}

absl::Status WriteWholeFile(const std::filesystem::path& destination, std::string_view bytes) {
  FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(destination));
  FOVEA_RETURN_IF_ERROR(file.Append(bytes));
  return file.Commit();
}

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
