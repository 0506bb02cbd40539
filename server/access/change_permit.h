#pragma once

#include <absl/status/statusor.h>

#include "server/access/caller.h"

namespace fovea {

class Catalogue;

// A session's only way to a catalogue that is not const, so no RPC can write without passing the role check.
class ChangePermit {
 public:
  ChangePermit(Catalogue& catalogue, CallerRole role)
      : catalogue_(role == CallerRole::kChange ? &catalogue : nullptr) {}

  // Ask as soon as a request shows that it means to write, so that the caller is refused before any work.
  absl::StatusOr<Catalogue*> Get() const {
    if (catalogue_ != nullptr) return catalogue_;
    return absl::PermissionDeniedError(
        "this caller may use models, but not store or change them; call with credentials that have the role `change`");
  }

 private:
  Catalogue* catalogue_;
};

}  // namespace fovea
