#include "server/catalogue.h"

#include <fmt/format.h>

#include "fovea/base/status.h"
#include "fovea/gaze/density_maker.h"
#include "fovea/wire/prediction.h"

namespace fovea {

absl::StatusOr<NamedFusion> ResolveModel(const v1::SaliencyModel& model) {
  if (model.has_fusion()) return NamedFusion{"custom-fusion", FromProto(model.fusion())};
  const std::string name(model.name().empty() ? kDefaultModel : model.name());
  if (std::optional<Fusion> fusion = FindBuiltInFusion(name)) return NamedFusion{name, *std::move(fusion)};
  return NotFound("there is no model '{:.64}'; choose from {}", name, fmt::join(BuiltInModelNames(), ", "));
}

}  // namespace fovea
