#pragma once

#include <span>
#include <string_view>

namespace fovea {

struct BuiltInFile {
  std::string_view model;
  int version = 0;
  std::string_view bytes;
};

// Every file of models/versions.cmake, in its order. The build generates this function.
std::span<const BuiltInFile> BuiltInFileTable();

}  // namespace fovea
