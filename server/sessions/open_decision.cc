#include "server/sessions/open_decision.h"

#include "fovea/base/status.h"
#include "server/models/motor_maps.h"

namespace fovea {

absl::StatusOr<std::string> OpenDecision(const v1::DecisionOptions& options, size_t points, const Catalogue& catalogue,
                                         Pipeline& pipeline) {
  if (options.has_target()) {
    if (options.target() >= points) {
      return InvalidArgument("the target is {}, but there are {} remembered points; they count from 0",
                             options.target(), points);
    }
    pipeline.AimAtPoint(options.target());
  }
  if (options.motor_map().empty()) {
    if (options.has_device()) return InvalidArgument("decision.device is set, but no motor_map; name the head's map");
    return "";
  }
  FOVEA_ASSIGN_OR_RETURN(OpenMotorMap map, OpenMotorMap::Create(catalogue, options.motor_map(),
                                                                options.has_device() ? &options.device() : nullptr));
  pipeline.AddHead({std::move(map.controller), options.fixed_camera()});
  return map.id.ToString();
}

}  // namespace fovea
