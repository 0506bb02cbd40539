#pragma once

#include <string>

namespace fovea {

enum class InputKind { kLocal, kCamera, kUrl };

// A name is a URL if it starts with "scheme://" and no file has that name.
InputKind KindOf(const std::string& input);

}  // namespace fovea
