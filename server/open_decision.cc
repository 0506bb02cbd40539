#include "server/open_decision.h"

#include "fovea/base/status.h"
#include "fovea/wire/motor_map.h"
#include "server/motor_maps.h"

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
  FOVEA_ASSIGN_OR_RETURN(LoadedMotorMap loaded, LoadMotorMap(catalogue, options.motor_map()));
  SaccadeController controller(std::move(loaded.map));
  if (options.has_device()) {
    FOVEA_ASSIGN_OR_RETURN(const Device head, FromProto(options.device()));
    FOVEA_RETURN_IF_ERROR(WithContext(controller.Adopt(head), loaded.id.ToString()));
  }
  pipeline.AddHead({std::move(controller), options.fixed_camera()});
  return loaded.id.ToString();
}

}  // namespace fovea
