#pragma once

#include "fovea/scoring/benchmark.h"
#include "fovea/v1/scoring.pb.h"

namespace fovea {

v1::Scores ToProto(const MetricScores& scores);
MetricScores FromProto(const v1::Scores& scores);

absl::StatusOr<MapKind> FromProto(v1::MapKind kind);

v1::ScoreSummary SummaryOf(const Benchmark& benchmark);

}  // namespace fovea
