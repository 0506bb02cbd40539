#pragma once

#include <string>

#include <absl/status/statusor.h>

namespace fovea {

// Whether only this machine can reach HOST:PORT or unix:PATH. InvalidArgument for another form or an unknown host.
absl::StatusOr<bool> IsLocalAddress(const std::string& address);

}  // namespace fovea
