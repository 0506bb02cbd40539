#pragma once

#include <algorithm>
#include <cstdint>

#include <absl/status/status.h>

namespace fovea {

inline constexpr int64_t kMebibyte = int64_t{1} << 20;

// The largest picture that is accepted. Readers check it from the header, before they decode.
struct FrameLimits {
  int max_side = 131'072;
  int64_t max_pixels = 250'000'000;
  int64_t max_video_pixels = 64'000'000;  // A video's decoder holds many pictures, so this applies to it too.

  FrameLimits ForVideo() const { return {max_side, std::min(max_pixels, max_video_pixels), max_video_pixels}; }

  // InvalidArgument for an empty size, ResourceExhausted for one past the limits.
  absl::Status Check(int64_t width, int64_t height) const;
};

}  // namespace fovea
