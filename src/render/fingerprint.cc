#include "src/render/fingerprint.h"

#include <algorithm>
#include <fstream>

#include "src/store/version.h"

namespace fovea {

std::string FileFingerprint(const std::filesystem::path& path, int64_t end_bytes) {
  std::error_code not_regular;
  const auto size = static_cast<int64_t>(file_size(path, not_regular));
  if (not_regular) return "";
  end_bytes = std::min(size, end_bytes);
  std::string ends(2 * end_bytes, '\0');
  std::ifstream stream(path, std::ios::binary);
  stream.read(ends.data(), end_bytes).seekg(size - end_bytes).read(ends.data() + end_bytes, end_bytes);
  return stream ? Sha256(ends + std::to_string(size)).substr(0, 32) : "";
}

}  // namespace fovea
