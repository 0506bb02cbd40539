#include "server/access/change_permit.h"

#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<Catalogue*> ChangePermit::Get() const {
  const absl::Status role = check_role_();
  if (role.ok()) return catalogue_;
  return Error(role.code(), "this caller may use models, but not store or change them; {}", Message(role));
}

absl::Status ChangePermit::CheckMaySeePoints() const {
  const absl::Status role = check_role_();
  if (role.ok()) return role;
  return Error(role.code(),
               "stored points reveal their picture, so this caller may look for them, but not export them or see "
               "their distance images; {}",
               Message(role));
}

}  // namespace fovea
