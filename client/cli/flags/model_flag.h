#pragma once

#include <string>

#include <CLI/CLI.hpp>

#include "fovea/v1/common.pb.h"

namespace fovea {

// A model's name, or weights such as "gbvs=0.8+pqft=0.2". Throws CLI::ValidationError.
v1::SaliencyModel ParseModelFlag(const std::string& text);

// Adds --model in that form. `model` must outlive the parsing.
void AddModelFlag(CLI::App& app, v1::SaliencyModel& model);

}  // namespace fovea
