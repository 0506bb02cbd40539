#include "server/models/model_pins.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/store/names.h"

namespace fovea {

const v1::PinnedModel* ModelPins::NextEarlier(v1::ModelRole role) const {
  auto taken = std::ranges::count(pinned_, role, &v1::PinnedModel::role);
  for (const v1::PinnedModel& model : earlier_) {
    if (model.role() == role && taken-- == 0) return &model;
  }
  return nullptr;
}

absl::StatusOr<std::string> ModelPins::Reference(v1::ModelRole role, const std::string& asked) const {
  const v1::PinnedModel* const earlier = NextEarlier(role);
  if (earlier == nullptr) return asked;
  if (asked.empty()) return earlier->reference();  // An upgraded server may have another default.
  FOVEA_ASSIGN_OR_RETURN(const ModelReference wanted, ModelReference::Parse(asked));
  FOVEA_ASSIGN_OR_RETURN(const ModelReference held, ModelReference::Parse(earlier->reference()));
  if (wanted.name == held.name && (wanted.number == 0 || wanted.number == held.number)) return earlier->reference();
  return InvalidArgument("resume_token is of a stream with {}, but the options name {}; send that stream's options",
                         earlier->reference(), asked);
}

absl::Status ModelPins::Add(v1::ModelRole role, const std::string& version, const std::string& sha256) {
  if (const v1::PinnedModel* earlier = NextEarlier(role); earlier != nullptr && earlier->sha256() != sha256) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "{} has other content than when the stream began, as after a restore; open a new stream", version);
  }
  v1::PinnedModel& model = *pinned_.Add();
  model.set_role(role);
  model.set_reference(version);
  model.set_sha256(sha256);
  AddName(version);
  return absl::OkStatus();
}

}  // namespace fovea
