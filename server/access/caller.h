#pragma once

#include <string>

namespace fovea {

enum class CallerRole {
  kUse,     // Runs, lists and exports models.
  kChange,  // Also stores, aliases and deletes them.
};

// Who makes a call. On a server that does not ask, everybody is this default.
struct Caller {
  std::string name = "anyone";
  CallerRole role = CallerRole::kChange;

  bool operator==(const Caller&) const = default;
};

}  // namespace fovea
