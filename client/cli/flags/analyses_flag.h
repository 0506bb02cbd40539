#pragma once

#include <absl/strings/ascii.h>

#include "client/cli/command.h"
#include "src/engine/analysis_table.h"

namespace fovea {

// --analyses, which spells the API's own in lower case.
inline void AddAnalysesFlag(CLI::App& app, std::vector<std::string>& names) {
  std::vector<std::string> choices;
  for (const AnalysisKind* kind : AnalysisTable()) {
    if (kind->facts().in_api != v1::ANALYSIS_UNSPECIFIED) choices.emplace_back(kind->facts().name);
  }
  AddListFlag(app, "--analyses", names, choices, "What to find in each frame");
}

inline void AskFor(const std::string& name, v1::PredictOptions& options) {
  v1::Analysis analysis{};
  v1::Analysis_Parse("ANALYSIS_" + absl::AsciiStrToUpper(name), &analysis);
  if (std::ranges::count(options.analyses(), analysis) == 0) options.add_analyses(analysis);
}

}  // namespace fovea
