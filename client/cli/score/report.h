#pragma once

#include <string>
#include <vector>

#include "client/cli/score/score_examples.h"
#include "client/cli/score/score_table.h"

namespace fovea {

// One HTML page that needs no other file, no network and no script.
std::string RenderReport(const std::string& title, const ScoreTable& table, const std::vector<DrawnExample>& best,
                         const std::vector<DrawnExample>& worst);

}  // namespace fovea
