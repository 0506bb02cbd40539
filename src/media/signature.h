#pragma once

#include <string_view>

#include <absl/status/statusor.h>

#include "src/media/libav.h"

namespace fovea {

inline constexpr size_t kSignatureBytes = 32;

// The decoder for a still that starts with these bytes. InvalidArgument unless it is a JPEG, PNG or WebP.
absl::StatusOr<AVCodecID> StillCodec(std::string_view head);

// InvalidArgument, with the remedy, for the common kinds of picture that libav seems to know but cannot decode.
absl::Status RefuseUndecodable(std::string_view head);

}  // namespace fovea
