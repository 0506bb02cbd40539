#pragma once

#include <functional>

#include <absl/status/statusor.h>

namespace fovea {

class Catalogue;

// A session's only way to a catalogue that is not const, so no RPC can write without passing the role check.
class ChangePermit {
 public:
  // `check_role` says why the caller lacks the role `change`, if it does.
  ChangePermit(Catalogue& catalogue, std::function<absl::Status()> check_role)
      : catalogue_(&catalogue), check_role_(std::move(check_role)) {}

  // Ask as soon as a request shows that it means to write, so that the caller is refused before any work.
  absl::StatusOr<Catalogue*> Get() const;

  // Stored points hold a part of the picture that they were taken from. Ask before a reply would give that away.
  absl::Status CheckMaySeePoints() const;

 private:
  Catalogue* catalogue_;
  std::function<absl::Status()> check_role_;
};

}  // namespace fovea
