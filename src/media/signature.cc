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
  if (head.starts_with("\xFF\xD8\xFF")) return AV_CODEC_ID_MJPEG;
  if (head.starts_with("\x89PNG\r\n\x1A\n")) return AV_CODEC_ID_PNG;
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

}  // namespace fovea
