#include "src/payload/scores.h"

#include "fovea/base/status.h"
#include "src/base/checkpoint.h"
#include "src/scoring/bootstrap.h"
#include "src/wire/enums.h"

namespace fovea {
namespace {

// The message has a field for each metric, in their order.
const google::protobuf::FieldDescriptor* FieldOf(int metric) { return v1::Scores::descriptor()->field(metric); }

v1::ScoreSummary::Estimate EstimateToProto(const Estimate& estimate) {
  v1::ScoreSummary::Estimate proto;
  *proto.mutable_mean() = ToProto(estimate.mean);
  *proto.mutable_low() = ToProto(estimate.low);
  *proto.mutable_high() = ToProto(estimate.high);
  return proto;
}

}  // namespace

v1::Scores ToProto(const MetricScores& scores) {
  v1::Scores proto;
  for (int metric = 0; metric < kMetricCount; ++metric) {
    if (!std::isnan(scores[metric])) v1::Scores::GetReflection()->SetDouble(&proto, FieldOf(metric), scores[metric]);
  }
  return proto;
}

MetricScores FromProto(const v1::Scores& scores) {
  const google::protobuf::Reflection& reflection = *v1::Scores::GetReflection();
  MetricScores result = kUnknownScores;
  for (int metric = 0; metric < kMetricCount; ++metric) {
    if (reflection.HasField(scores, FieldOf(metric))) result[metric] = reflection.GetDouble(scores, FieldOf(metric));
  }
  return result;
}

absl::StatusOr<MapKind> FromProto(v1::MapKind kind) {
  static_assert(InStep(MapKind::kSaliency, v1::MapKind_MAX));
  if (kind == v1::MAP_KIND_UNSPECIFIED || !v1::MapKind_IsValid(kind)) {
    return InvalidArgument("an outside model needs a kind: density, log density or saliency");
  }
  return static_cast<MapKind>(kind - 1);
}

v1::ScoreSummary SummaryOf(const Benchmark& benchmark) {
  v1::ScoreSummary summary;
  const std::vector<std::vector<MetricScores>> by_item = benchmark.ItemMeans();
  for (const std::vector<MetricScores>& item : by_item) {
    Checkpoint();
    v1::ScoreSummary::Item& added = *summary.add_items();
    for (const MetricScores& scores : item) *added.add_scores() = ToProto(scores);
  }
  const Bootstrap bootstrap(by_item, benchmark.columns());
  for (size_t model = 0; model < benchmark.columns(); ++model) {
    *summary.add_models() = EstimateToProto(bootstrap.Of(model));
    for (size_t other = model + 1; other < benchmark.columns(); ++other) {
      v1::ScoreSummary::Difference& difference = *summary.add_differences();
      difference.set_model(model);
      difference.set_other(other);
      *difference.mutable_estimate() = EstimateToProto(bootstrap.OfDifference(model, other));
    }
  }
  for (const std::string& line : benchmark.Method()) summary.add_method(line);
  return summary;
}

}  // namespace fovea
