#include "src/engine/analysis_table.h"

#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "src/engine/convert.h"

namespace fovea {

const AnalysisKind* MapAnalysisKind();
const AnalysisKind* PointsAnalysisKind();
const AnalysisKind* FacesAnalysisKind();
const AnalysisKind* BallsAnalysisKind();
const AnalysisKind* TextAnalysisKind();
const AnalysisKind* FixationsAnalysisKind();
const AnalysisKind* CropAnalysisKind();
const AnalysisKind* SceneAnalysisKind();

std::span<const AnalysisKind* const> AnalysisTable() {
  static const std::array table = {
      MapAnalysisKind(),        //
      PointsAnalysisKind(),     //
      FacesAnalysisKind(),      //
      BallsAnalysisKind(),      //
      TextAnalysisKind(),       //
      FixationsAnalysisKind(),  //
      CropAnalysisKind(),       //
      SceneAnalysisKind(),      //
  };
  return table;
}

bool RunsAnalysis(const AnalyzerOptions& options, std::string_view name) {
  const auto needs_it = [&](const AnalysisKind* other) {
    return std::ranges::count(other->facts().needs, name) > 0 && RunsAnalysis(options, other->facts().name);
  };
  return std::ranges::count(options.analyses, name) > 0 || std::ranges::any_of(AnalysisTable(), needs_it);
}

absl::Status AnalyzerOptions::Validate() const {
  constexpr int kMaxThreads = 1024;
  if (threads < 0 || threads > kMaxThreads)
    return InvalidArgument("threads is {}; it must be from 1 to {}, or 0 for one for each core", threads, kMaxThreads);
  std::vector<std::string_view> names;
  for (const AnalysisKind* kind : AnalysisTable()) {
    if (RunsAnalysis(*this, names.emplace_back(kind->facts().name))) FOVEA_RETURN_IF_ERROR(kind->Validate(*this));
  }
  for (const std::string& name : analyses) {
    if (std::ranges::count(names, name) > 0) continue;
    return InvalidArgument("analyses has '{:.64}'; choose from {}", name, fmt::join(names, ", "));
  }
  return absl::OkStatus();
}

absl::StatusOr<AnalyzerOptions> FromProto(const v1::PredictOptions& proto) {
  AnalyzerOptions options;
  if (!proto.analyses().empty()) options.analyses.clear();
  for (const int asked : proto.analyses()) {
    const auto kind = std::ranges::find(AnalysisTable(), asked, [](auto* one) { return int{one->facts().in_api}; });
    if (asked == v1::ANALYSIS_UNSPECIFIED || kind == AnalysisTable().end())
      return InvalidArgument("analyses has the value {}, which this server does not offer", asked);
    if (std::ranges::count(options.analyses, (*kind)->facts().name) == 0)
      options.analyses.emplace_back((*kind)->facts().name);
  }
  for (const AnalysisKind* kind : AnalysisTable()) FOVEA_RETURN_IF_ERROR(kind->ReadOptions(proto, options));
  return options;
}

v1::Prediction ToProto(const Prediction& prediction, std::span<const std::string> asked) {
  v1::Prediction answer;
  for (const AnalysisKind* kind : AnalysisTable())
    kind->WriteAnswer(prediction, std::ranges::count(asked, kind->facts().name) > 0, answer);
  return answer;
}

}  // namespace fovea
