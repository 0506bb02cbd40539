#pragma once

#include <functional>
#include <string>

#include <CLI/App.hpp>

namespace fovea {

// Adds --aspect, which takes a width and a height as people write them: 9:16, 9/16, 9x16, 2.39:1 or 0.5625. `set` gets
// the width over the height. Anything else is wrong usage.
CLI::Option* AddAspectFlag(CLI::App& app, const std::function<void(double)>& set, const std::string& description);

}  // namespace fovea
