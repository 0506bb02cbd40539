#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace fovea {

// A small file of keys, certificates or tokens; empty if `path` is. Errors name `option` and never the path, which may
// be the secret itself, given by mistake.
absl::StatusOr<std::string> ReadSecretFile(const std::string& path, std::string_view option);

}  // namespace fovea
