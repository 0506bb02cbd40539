// SaliencyService.FitFusion, in two halves: fit_fusion_session.cc gathers frames, and fit_fusion_jobs.cc fits them.
#pragma once

#include <vector>

#include "fovea/v1/saliency_service.pb.h"
#include "server/sessions/session.h"
#include "src/fusion/fit.h"

namespace fovea {

FitOptions FitOptionsOf(const v1::FitFusionRequest::Open& open);

// Jobs that fit `open.members` to the items, report their progress, store the result and reply with it.
absl::StatusOr<Jobs> FitAndStoreJobs(const v1::FitFusionRequest::Open& open, std::vector<FitItem> items,
                                     Catalogue& catalogue);

}  // namespace fovea
