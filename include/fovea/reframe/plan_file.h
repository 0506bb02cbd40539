// An edit plan as a file: the message fovea.v1.EditPlan, in JSON. docs/edit-plan.md describes it.
#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

#include "fovea/reframe/edit_plan.h"

namespace fovea {

// The plan is valid. Errors name the file, and the line or the field.
absl::StatusOr<EditPlan> ReadEditPlan(const std::filesystem::path& path);

// The text of a plan file. Times and confidences are rounded, and all that is rendered is exact.
std::string ToJson(const EditPlan& plan);

}  // namespace fovea
