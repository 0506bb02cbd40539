#include "server/sessions/open_models.h"

#include "fovea/base/status.h"
#include "server/sessions/resume_state.h"

namespace fovea {

absl::StatusOr<Fusion> OpenModel(v1::SaliencyModel model, const Catalogue& catalogue, ModelPins& pins) {
  if (!model.has_fusion()) {
    FOVEA_ASSIGN_OR_RETURN(const std::string reference, pins.Reference(v1::MODEL_ROLE_SALIENCY, model.name()));
    model.set_name(reference);
  }
  FOVEA_ASSIGN_OR_RETURN(NamedFusion named, catalogue.ResolveModel(model));
  if (model.has_fusion()) {
    pins.AddName(named.name);
  } else {
    FOVEA_RETURN_IF_ERROR(pins.Add(v1::MODEL_ROLE_SALIENCY, named.name, named.sha256));
  }
  return std::move(named.fusion);
}

absl::StatusOr<DensityMaker> OpenModels(const google::protobuf::RepeatedPtrField<v1::SaliencyModel>& models,
                                        const Catalogue& catalogue, v1::StreamInfo& info,
                                        const std::string& resume_token) {
  if (models.size() > kMaxModels)
    return InvalidArgument("there are {} models; the limit is {}", models.size(), kMaxModels);
  FOVEA_ASSIGN_OR_RETURN(ResumeState resume, ResumeState::FromToken(resume_token));
  std::vector<Fusion> fusions;
  for (const v1::SaliencyModel& model : models) {
    FOVEA_ASSIGN_OR_RETURN(fusions.emplace_back(), OpenModel(model, catalogue, resume.pins()));
  }
  resume.Describe(info);
  return DensityMaker::Create(std::move(fusions));
}

}  // namespace fovea
