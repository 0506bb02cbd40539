#include "fovea/base/random_id.h"

#include <random>

#include <fmt/core.h>

namespace fovea {

std::string RandomId() {
  std::random_device random("getentropy");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace fovea
