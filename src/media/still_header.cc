#include "src/media/still_header.h"

#include "src/media/signature.h"

namespace fovea {
namespace {

// Negative if it does not fit.
int HeaderNumber(std::string_view big_endian) {
  uint32_t number = 0;
  for (const uint8_t byte : big_endian) number = number << 8 | byte;
  return static_cast<int>(number);
}

std::optional<StillHeader> HeaderOfJpeg(std::string_view bytes) {
  constexpr int kBaseline = 0xFFC0, kProgressive = 0xFFC2, kFirstRestart = 0xFFD0, kScan = 0xFFDA, kPadding = 0xFFFF;
  cv::Size size;
  for (size_t at = 2; at + 9 <= bytes.size() && bytes[at] == '\xFF'; at += 2 + HeaderNumber(bytes.substr(at + 2, 2))) {
    const int marker = HeaderNumber(bytes.substr(at, 2));
    if (marker == kScan) return StillHeader{size, at};
    // Padding, or a marker that has no length. A decoder would go on elsewhere, and might find another size.
    if (marker < kBaseline || (marker >= kFirstRestart && marker < kScan) || marker == kPadding) break;
    if (marker > kProgressive) continue;
    if (!size.empty()) break;
    size = {HeaderNumber(bytes.substr(at + 7, 2)), HeaderNumber(bytes.substr(at + 5, 2))};
  }
  return std::nullopt;
}

std::optional<StillHeader> HeaderOfPng(std::string_view bytes) {
  constexpr size_t kLength = 33;
  if (bytes.size() < kLength || bytes.substr(12, 4) != "IHDR") return std::nullopt;
  return StillHeader{{HeaderNumber(bytes.substr(16, 4)), HeaderNumber(bytes.substr(20, 4))}, kLength};
}

}  // namespace

std::optional<StillHeader> ReadStillHeader(std::string_view bytes) {
  std::optional<StillHeader> header;
  if (bytes.starts_with(kJpegSignature)) header = HeaderOfJpeg(bytes);
  if (bytes.starts_with(kPngSignature)) header = HeaderOfPng(bytes);
  return header && !header->size.empty() ? header : std::nullopt;
}

}  // namespace fovea
