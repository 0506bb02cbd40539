// The library's messages name its options, since its callers have no flags. The programs show their flags instead.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace fovea {

// "raise FrameLimits::max_side" becomes "raise --max-frame-side". For whatever a program prints, logs or answers.
std::string WithFlagNames(std::string_view message);
absl::Status WithFlagNames(const absl::Status& status);

}  // namespace fovea
