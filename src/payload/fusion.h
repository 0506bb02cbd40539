// Fusions and the summaries of their fits, to and from the API's messages.
#pragma once

#include <string>

#include "fovea/fusion/fusion.h"
#include "fovea/v1/common.pb.h"
#include "fovea/v1/fit_fusion.pb.h"
#include "src/fusion/fit.h"

namespace fovea {

// Leaves unset what has its default value.
v1::Fusion ToProto(const Fusion& fusion);

// Checks nothing: see Fusion::Validate().
Fusion FromProto(const v1::Fusion& fusion);

// All but the fusion.
v1::FusionFitSummary ToProto(const FitSummary& summary);

// Lines for a person to read, in the terminal and on the stored version.
std::string Describe(const v1::FusionFitSummary& summary);

}  // namespace fovea
