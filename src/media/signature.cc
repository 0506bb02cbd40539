#include "src/media/signature.h"

#include "fovea/base/status.h"

namespace fovea {
namespace {

bool HasAt(std::string_view bytes, size_t offset, std::string_view mark) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(mark);
}

}  // namespace

absl::StatusOr<AVCodecID> StillCodec(std::string_view head) {
  FOVEA_RETURN_IF_ERROR(RefuseUndecodable(head));
  if (head.starts_with(kJpegSignature)) return AV_CODEC_ID_MJPEG;
  if (head.starts_with(kPngSignature)) return AV_CODEC_ID_PNG;
  if (head.starts_with("RIFF") && HasAt(head, 8, "WEBP")) return AV_CODEC_ID_WEBP;
  return InvalidArgument("the bytes are not a JPEG, PNG or WebP picture");
}

absl::Status RefuseUndecodable(std::string_view head) {
  constexpr size_t kWebpFlags = 20;
  constexpr int kAnimated = 2;
  if (HasAt(head, 8, "WEBPVP8X") && head.size() > kWebpFlags && (head[kWebpFlags] & kAnimated) != 0) {
    return InvalidArgument("animated WebP is not supported; convert it to GIF or MP4");
  }
  if (HasAt(head, 4, "ftyphei")) return InvalidArgument("HEIC is not supported; convert the picture to JPEG");
  return absl::OkStatus();
}

bool AnnouncesMorePictures(std::string_view still) {
  constexpr size_t kHeaderBytes = 1 << 17;
  return still.substr(0, kHeaderBytes).find(std::string_view("MPF\0", 4)) != std::string_view::npos;
}

std::optional<std::string_view> FindPngChunk(std::string_view png, std::string_view name) {
  constexpr size_t kChunkFrame = 12;  // Length and name before the data, a checksum after it.
  for (size_t at = kPngSignature.size(); at + kChunkFrame <= png.size() && !HasAt(png, at + 4, "IEND");) {
    size_t length = 0;
    for (const uint8_t byte : png.substr(at, 4)) length = length << 8 | byte;
    if (HasAt(png, at + 4, name)) return png.substr(at + 8, length);
    at += kChunkFrame + length;
  }
  return std::nullopt;
}

}  // namespace fovea
