#pragma once

#include <string>

namespace fovea {

// 128 bits from the operating system, in hexadecimal: neither guessed nor repeated.
std::string RandomId();

}  // namespace fovea
