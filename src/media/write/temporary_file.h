#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>

#include <absl/status/statusor.h>

namespace fovea {

// A nameless file in $TMPDIR or /tmp, for what is too large to wait in memory.
class TemporaryFile {
 public:
  static absl::StatusOr<TemporaryFile> Create();

  int64_t size() const { return size_; }

  // False on failure, with errno set.
  bool Append(std::span<const uint8_t> bytes);
  bool Read(int64_t offset, std::span<uint8_t> bytes) const;

 private:
  explicit TemporaryFile(std::FILE* file) : file_(file, std::fclose) {}

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  int64_t size_ = 0;
};

}  // namespace fovea
