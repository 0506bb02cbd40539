#include "src/media/plain_still.h"

#include <filesystem>
#include <fstream>
#include <memory>

#include "src/media/signature.h"

namespace fovea {

std::optional<PlainStill> DecodePlainStill(std::string_view bytes, const FrameLimits& limits) {
  if (bytes.starts_with(kJpegSignature)) return DecodePlainJpeg(bytes, limits);
  return bytes.starts_with(kPngSignature) ? DecodePlainPng(bytes, limits) : std::nullopt;
}

std::optional<Picture> ReadPlainStill(const std::string& path, const FrameLimits& limits) {
  constexpr size_t kMaxBytes = 64 * kMebibyte;  // A larger file is likely a video.
  std::error_code not_regular;
  const size_t size = std::filesystem::file_size(path, not_regular);
  if (path == "-" || not_regular || size > kMaxBytes) return std::nullopt;

  std::ifstream file(path, std::ios::binary);
  std::string head(kPngSignature.size(), '\0');
  file.read(head.data(), std::ssize(head));
  if (!head.starts_with(kJpegSignature) && head != kPngSignature) return std::nullopt;
  const auto buffer = std::make_unique_for_overwrite<char[]>(size);
  if (!file.seekg(0).read(buffer.get(), static_cast<std::streamsize>(size))) return std::nullopt;

  const std::string_view bytes(buffer.get(), size);
  std::optional<PlainStill> still = DecodePlainStill(bytes, limits);
  if (!still || still->damaged) return std::nullopt;
  const bool another_follows = bytes.find(bytes.substr(0, kJpegSignature.size()), still->length) != bytes.npos;
  if (another_follows && !AnnouncesMorePictures(bytes.substr(0, still->length))) return std::nullopt;
  return std::move(still->picture);
}

}  // namespace fovea
