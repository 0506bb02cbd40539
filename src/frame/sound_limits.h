#pragma once

#include <cstdint>

#include <absl/status/status.h>

namespace fovea {

// Whether a Sound of `samples` in all its channels together is within the limits. The errors name its fields.
absl::Status CheckSound(int64_t rate, int64_t channels, int64_t samples);

}  // namespace fovea
