#pragma once

#include <functional>

#include "fovea/base/status.h"

namespace fovea {

class Catalogue;

// A session's only way to a catalogue that is not const, so no RPC can write without passing the role check.
class ChangePermit {
 public:
  // `check_role` says why the caller lacks the role `change`, if it does.
  ChangePermit(Catalogue& catalogue, std::function<absl::Status()> check_role)
      : catalogue_(&catalogue), check_role_(std::move(check_role)) {}

  // Ask as soon as a request shows that it means to write, so that the caller is refused before any work.
  absl::StatusOr<Catalogue*> Get() const {
    const absl::Status role = check_role_();
    if (role.ok()) return catalogue_;
    return Error(role.code(), "this caller may use models, but not store or change them; {}", Message(role));
  }

  // Stored points hold a part of the picture that they were taken from. Ask before a reply would give that away.
  absl::Status CheckMaySeePoints() const {
    const absl::Status role = check_role_();
    if (role.ok()) return role;
    return Error(role.code(),
                 "stored points reveal their picture, so this caller may look for them, but not export them or see "
                 "their distance images; {}",
                 Message(role));
  }

 private:
  Catalogue* catalogue_;
  std::function<absl::Status()> check_role_;
};

}  // namespace fovea
