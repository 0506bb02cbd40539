// PostgreSQL's errors, as statuses that name the remedy.
#pragma once

#include <string_view>

#include <absl/status/status.h>

namespace fovea::store {

absl::Status DatabaseUnavailable(std::string_view cause);

// The same for one that could not be reached with the TLS that fovea asks of another machine.
absl::Status RemoteDatabaseUnavailable(std::string_view cause);

// From an error's SQLSTATE and its text.
absl::Status DatabaseFailure(std::string_view state, std::string_view message);

}  // namespace fovea::store
