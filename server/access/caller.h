#pragma once

#include <string>

namespace fovea {

enum class CallerRole {
  kUse,     // Runs and lists models, and exports all but remembered points.
  kChange,  // Also stores, aliases and deletes them.
};

// Who makes a call. Without authentication everybody is this default, but see Access::CheckMayChange().
struct Caller {
  std::string name = "anyone";
  CallerRole role = CallerRole::kChange;

  bool operator==(const Caller&) const = default;
};

}  // namespace fovea
