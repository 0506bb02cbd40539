#include "server/sessions/open_decision.h"

#include "fovea/base/status.h"
#include "server/models/motor_maps.h"

namespace fovea {

absl::StatusOr<OpenDecision> OpenDecision::Create(const v1::DecisionOptions& options, size_t points,
                                                  const Catalogue& catalogue, ModelPins& pins) {
  OpenDecision decision;
  if (options.has_target()) {
    if (options.target() >= points) {
      return InvalidArgument("the target is {}, but there are {} remembered points; they count from 0",
                             options.target(), points);
    }
    decision.target_ = options.target();
  }
  if (options.motor_map().empty()) {
    if (options.has_device()) return InvalidArgument("decision.device is set, but no motor_map; name the head's map");
    return decision;
  }
  FOVEA_ASSIGN_OR_RETURN(const std::string reference, pins.Reference(v1::MODEL_ROLE_MOTOR_MAP, options.motor_map()));
  FOVEA_ASSIGN_OR_RETURN(
      OpenMotorMap map, OpenMotorMap::Create(catalogue, reference, options.has_device() ? &options.device() : nullptr));
  FOVEA_RETURN_IF_ERROR(pins.Add(v1::MODEL_ROLE_MOTOR_MAP, map.id.ToString(), map.sha256));
  decision.controller_.emplace(std::move(map.controller));
  decision.fixed_camera_ = options.fixed_camera();
  return decision;
}

void OpenDecision::AddTo(Pipeline& pipeline, bool headless_still) const {
  if (target_) pipeline.AimAtPoint(*target_);
  if (controller_) pipeline.AddHead({*controller_, fixed_camera_ || headless_still});
}

}  // namespace fovea
