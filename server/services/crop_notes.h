// What a PlanCrop stream hands its client of each frame, so that another server can plan without the frame.
#pragma once

#include <optional>

#include <absl/status/statusor.h>

#include "fovea/v1/gaze_service.pb.h"
#include "src/reframe/scene.h"

namespace fovea {

// Nothing for a scene so odd that SceneInNotes() would refuse it. The client then keeps the frame.
std::optional<v1::CropNotes> NotesOn(const CropScene& scene, const v1::FrameCrop& crop);

// The notes come from a client, so this checks all that the planner relies on.
absl::StatusOr<CropScene> SceneInNotes(const v1::CropNotes& notes);

}  // namespace fovea
