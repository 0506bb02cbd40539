#pragma once

#include <optional>
#include <string_view>

#include <absl/status/statusor.h>

#include "src/media/libav.h"

namespace fovea {

inline constexpr size_t kSignatureBytes = 32;
inline constexpr std::string_view kJpegSignature = "\xFF\xD8\xFF";
inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";

// The decoder for a still that starts with these bytes. InvalidArgument unless it is a JPEG, PNG or WebP.
absl::StatusOr<AVCodecID> StillCodec(std::string_view head);

// InvalidArgument, with the remedy, for the common kinds of picture that libav seems to know but cannot decode.
absl::Status RefuseUndecodable(std::string_view head);

// Cameras append previews, depth maps and gain maps to a JPEG; its "MPF" segment announces those of full size.
bool AnnouncesMorePictures(std::string_view still);

// The content of a PNG's first chunk of this name.
std::optional<std::string_view> FindPngChunk(std::string_view png, std::string_view name);

}  // namespace fovea
