#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "server/options.h"

namespace fovea {

// Whether only this machine can reach HOST:PORT or unix:PATH. InvalidArgument for another form or an unknown host.
absl::StatusOr<bool> IsLocalAddress(const std::string& address);

// An address that other machines can reach needs TLS and a way to know who calls, or `insecure`.
absl::Status CheckMayListen(const ServerOptions& options);

}  // namespace fovea
