#pragma once

#include <absl/status/status.h>
#include <grpcpp/support/status.h>

namespace fovea {

// A long message loses its middle, since the cause comes first and the remedy last.
grpc::Status ToGrpc(const absl::Status& status);

}  // namespace fovea
