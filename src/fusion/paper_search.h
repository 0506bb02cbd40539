#pragma once

#include <string>
#include <utility>
#include <vector>

#include "fovea/fusion/fusion.h"

namespace fovea {

// The 18 fusions among which Azam et al. (2016) search. In each of three configurations every model in turn gets the
// higher of two weights. They are named "search-CONFIGURATION-MODEL".
std::vector<std::pair<std::string, Fusion>> PaperSearchFusions();

}  // namespace fovea
