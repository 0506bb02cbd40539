#include "fovea/base/status.h"

namespace fovea {

absl::Status WithContext(const absl::Status& status, std::string_view context) {
  return status.ok() ? status : Error(status.code(), "{}: {}", context, Message(status));
}

}  // namespace fovea
