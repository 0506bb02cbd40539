#pragma once

#include "fovea/gaze/density_maker.h"
#include "fovea/v1/common.pb.h"
#include "server/models/catalogue.h"
#include "server/models/model_pins.h"

namespace fovea {

inline constexpr int kMaxModels = 32;

absl::StatusOr<Fusion> OpenModel(v1::SaliencyModel model, const Catalogue& catalogue, ModelPins& pins);

// For a stream that has no other models, and carries nothing else over. It describes them in `info`.
absl::StatusOr<DensityMaker> OpenModels(const google::protobuf::RepeatedPtrField<v1::SaliencyModel>& models,
                                        const Catalogue& catalogue, v1::StreamInfo& info,
                                        const std::string& resume_token);

}  // namespace fovea
