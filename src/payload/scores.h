#pragma once

#include "fovea/v1/scoring.pb.h"
#include "src/scoring/benchmark.h"

namespace fovea {

v1::Scores ToProto(const MetricScores& scores);
MetricScores FromProto(const v1::Scores& scores);

absl::StatusOr<MapKind> FromProto(v1::MapKind kind);

v1::ScoreSummary SummaryOf(const Benchmark& benchmark);

}  // namespace fovea
