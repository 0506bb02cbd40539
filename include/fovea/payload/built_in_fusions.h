// The saliency models and fusions that are compiled in. They are here because the fitted ones are kept as Protobuf.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "fovea/fusion/fusion.h"

namespace fovea {

inline constexpr std::string_view kDefaultModel = "learned";

// The built-in fusion that "name" or "name@version" means, or a saliency model as a fusion of one. A name alone means
// the newest version.
std::optional<Fusion> FindBuiltInFusion(std::string_view name);
std::vector<std::string_view> BuiltInModelNames();

}  // namespace fovea
