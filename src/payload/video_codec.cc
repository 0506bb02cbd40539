#include "src/payload/video_codec.h"

#include "src/wire/enums.h"

namespace fovea {

static_assert(InStep(VideoCodec::kAv1, v1::VideoCodec_MAX));

absl::StatusOr<VideoCodec> FromProto(v1::VideoCodec codec) {
  if (codec == v1::VIDEO_CODEC_UNSPECIFIED) return InvalidArgument("packet.codec is required in the first packet");
  VideoCodec result{};
  FOVEA_RETURN_IF_ERROR(OverrideEnum(result, codec, v1::VideoCodec_MAX, "packet.codec"));
  return result;
}

}  // namespace fovea
