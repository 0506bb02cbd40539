// What ReframeOptions leave to be worked out: each target's aspect, size and files.
#pragma once

#include "fovea/reframe.h"

namespace fovea {

double AspectOf(const ReframeTarget& target, const ReframeOptions& options);

// As "9x16" or "2.39x1".
std::string AspectName(double aspect);

bool HaveSameShape(double aspect, double other);

// As ReframeTarget::size describes it.
cv::Size DefaultVideoSize(cv::Size source, double aspect);
cv::Size DefaultStillSize(const EditPlan& plan);

// What is written for each target. A still's kVideo is its thumbnail.
std::set<ReframeOutput> OutputsOf(const ReframeOptions& options, bool still);

std::string SuffixOf(const ReframeOptions& options, size_t target, ReframeOutput output, bool still);

}  // namespace fovea
