#pragma once

#include <string>

#include "fovea/v1/fit_fusion.pb.h"
#include "src/fusion/fit.h"

namespace fovea {

// All but the fusion.
v1::FusionFitSummary ToProto(const FitSummary& summary);

// Lines for a person to read, in the terminal and on the stored version.
std::string Describe(const v1::FusionFitSummary& summary);

}  // namespace fovea
