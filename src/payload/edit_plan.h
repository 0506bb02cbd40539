#pragma once

#include <absl/status/statusor.h>

#include "fovea/reframe/edit_plan.h"
#include "fovea/v1/reframe_service.pb.h"

namespace fovea {

inline constexpr int kEditPlanVersion = 1;

// Rounds the times and the confidences.
v1::EditPlan ToProto(const EditPlan& plan);

// Both validate what they give.
absl::StatusOr<EditPlan> FromProto(const v1::EditPlan& plan);
absl::StatusOr<DirectorOptions> FromProto(const v1::DirectorOptions& options);

absl::Status CheckEditPlanVersion(int64_t version);

}  // namespace fovea
