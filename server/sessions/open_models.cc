#include "server/sessions/open_models.h"

#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<DensityMaker> OpenModels(const google::protobuf::RepeatedPtrField<v1::SaliencyModel>& models,
                                        const Catalogue& catalogue, v1::StreamInfo& info) {
  if (models.size() > kMaxModels)
    return InvalidArgument("there are {} models; the limit is {}", models.size(), kMaxModels);
  std::vector<Fusion> fusions;
  for (const v1::SaliencyModel& model : models) {
    FOVEA_ASSIGN_OR_RETURN(NamedFusion named, catalogue.ResolveModel(model));
    info.add_models(named.name);
    fusions.push_back(std::move(named.fusion));
  }
  return DensityMaker::Create(std::move(fusions));
}

}  // namespace fovea
