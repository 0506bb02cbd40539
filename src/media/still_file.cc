#include "fovea/media/still_file.h"

#include <filesystem>
#include <fstream>
#include <utility>

#include "src/media/signature.h"
#include "src/media/still_header.h"

namespace fovea {

std::optional<StillFile> ReadStillFile(const std::string& path, int64_t max_bytes) {
  std::error_code not_regular;
  const size_t size = std::filesystem::file_size(path, not_regular);
  if (not_regular || std::cmp_greater(size, max_bytes)) return std::nullopt;
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) return std::nullopt;

  const std::optional<StillHeader> header = ReadStillHeader(bytes);
  const bool png = bytes.starts_with(kPngSignature);
  if (!header || bytes.find(png ? kPngSignature : kJpegSignature, header->length) != std::string::npos) {
    return std::nullopt;
  }
  if (png && FindPngChunk(bytes, "acTL")) return std::nullopt;
  return StillFile{std::move(bytes), header->size};
}

}  // namespace fovea
