#pragma once

#include "fovea/v1/frame.pb.h"
#include "src/media/read/decode.h"

namespace fovea {

absl::StatusOr<VideoCodec> FromProto(v1::VideoCodec codec);

}  // namespace fovea
