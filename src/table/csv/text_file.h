#pragma once

#include <iconv.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

namespace fovea {

// A file's text, piece by piece. It is taken for UTF-8 unless a byte-order mark names another encoding.
class TextFile {
 public:
  static absl::StatusOr<TextFile> Open(const std::filesystem::path& path, int64_t max_bytes);

  // Empty at the end.
  absl::StatusOr<std::string> Read();

 private:
  TextFile() = default;
  absl::Status CheckSize(int64_t bytes) const;
  absl::Status Fill();
  absl::StatusOr<std::string> Convert();

  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  std::string bytes_;  // Read, and not yet handed out.
  int64_t bytes_read_ = 0;
  int64_t max_bytes_ = 0;
};

}  // namespace fovea
