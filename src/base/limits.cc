#include "fovea/base/limits.h"

#include "fovea/base/status.h"

namespace fovea {

absl::Status FrameLimits::Check(int64_t width, int64_t height) const {
  if (width < 1 || height < 1) {
    return InvalidArgument("the picture's size is {}x{}; width and height must be at least 1", width, height);
  }
  if (width > max_side || height > max_side) {
    return ResourceExhausted(
        "the picture is {}x{}, past the limit of {} px a side; shrink it or raise FrameLimits::max_side", width, height,
        max_side);
  }
  if (width * height > max_pixels) {
    return ResourceExhausted(
        "the picture is {}x{}, past the limit of {} pixels; shrink it or raise FrameLimits::max_pixels", width, height,
        max_pixels);
  }
  return absl::OkStatus();
}

}  // namespace fovea
