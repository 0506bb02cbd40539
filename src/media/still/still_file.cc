#include "src/media/still/still_file.h"

#include <filesystem>
#include <fstream>
#include <utility>

#include "src/media/still/formats.h"

namespace fovea {

std::optional<StillFile> ReadStillFile(const std::string& path, int64_t max_bytes) {
  constexpr size_t kLikelyVideoBytes = 128 * kMebibyte;
  std::error_code not_regular;
  const size_t size = std::filesystem::file_size(path, not_regular);
  if (path == "-" || not_regular || std::cmp_greater(size, max_bytes)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  std::string bytes(std::min(size, kSignatureBytes), '\0');
  const StillFormat* format = file.read(bytes.data(), std::ssize(bytes)) ? FindStillFormat(bytes) : nullptr;
  if (format == nullptr || (format->may_be_video != nullptr && size > kLikelyVideoBytes)) return std::nullopt;
  bytes.resize(size);
  if (!file.seekg(0).read(bytes.data(), std::ssize(bytes))) return std::nullopt;
  if (format->may_be_video != nullptr && format->may_be_video(bytes)) return std::nullopt;

  const absl::StatusOr<OpenStill> still = OpenStill::Of(bytes);
  if (!still.ok() || still->header().durations.size() > 1) return std::nullopt;
  return StillFile{std::move(bytes), still->header().geometry().DisplaySize()};
}

}  // namespace fovea
