#pragma once

#include "fovea/media/decode.h"
#include "fovea/v1/frame.pb.h"

namespace fovea {

absl::StatusOr<VideoCodec> FromProto(v1::VideoCodec codec);

}  // namespace fovea
