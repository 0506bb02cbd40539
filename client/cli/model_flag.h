#pragma once

#include <string>

#include "fovea/v1/common.pb.h"

namespace fovea {

// A model's name, or weights such as "gbvs=0.8+pqft=0.2". Throws CLI::ValidationError.
v1::SaliencyModel ParseModelFlag(const std::string& text);

}  // namespace fovea
