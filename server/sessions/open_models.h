#pragma once

#include "fovea/gaze/density_maker.h"
#include "fovea/v1/common.pb.h"
#include "server/models/catalogue.h"

namespace fovea {

inline constexpr int kMaxModels = 32;

// Pins the versions of the models that a stream asks for, and adds their names to `info`.
absl::StatusOr<DensityMaker> OpenModels(const google::protobuf::RepeatedPtrField<v1::SaliencyModel>& models,
                                        const Catalogue& catalogue, v1::StreamInfo& info);

}  // namespace fovea
