#pragma once

#include <random>
#include <string>

#include <fmt/format.h>

namespace fovea {

// 128 bits from the operating system, in hexadecimal: neither guessed nor repeated.
inline std::string RandomId() {
  std::random_device random("getentropy");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace fovea
