#include "src/media/write/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include <fmt/format.h>

namespace fovea {

absl::StatusOr<TemporaryFile> TemporaryFile::Create() {
  const char* folder = std::getenv("TMPDIR");
  std::string name = fmt::format("{}/fovea-XXXXXX", folder != nullptr ? folder : "/tmp");
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0)
    return absl::ErrnoToStatus(errno, "cannot make a temporary file; set TMPDIR to a writable folder");
  unlink(name.c_str());
  return TemporaryFile(fdopen(descriptor, "r+"));
}

bool TemporaryFile::Append(std::span<const uint8_t> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() || std::fflush(file_.get()) != 0) {
    return false;
  }
  size_ += std::ssize(bytes);
  return true;
}

bool TemporaryFile::Read(int64_t offset, std::span<uint8_t> bytes) const {
  return pread(fileno(file_.get()), bytes.data(), bytes.size(), offset) == std::ssize(bytes);
}

}  // namespace fovea
