// How models, versions and aliases are spelt. No valid name can be mistaken for a flag, a path, a list or a formula.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace fovea {

inline constexpr std::string_view kDefaultAlias = "default";

// 1 to 64 ASCII letters, digits, '.', '_' and '-', the first a letter or a digit.
absl::Status CheckModelName(std::string_view name);

// As a model's name, but the first is a letter, so that an alias never reads as a version.
absl::Status CheckAlias(std::string_view alias);

// One immutable version.
struct VersionId {
  std::string name;
  int64_t number = 0;  // From 1.

  std::string ToString() const;  // name@number
  bool operator==(const VersionId&) const = default;
};

// What a user writes to mean a version: name, name@number or name@alias.
struct ModelReference {
  std::string name;
  int64_t number = 0;  // If 0, the alias is used.
  std::string alias{kDefaultAlias};

  static absl::StatusOr<ModelReference> Parse(std::string_view text);
};

}  // namespace fovea
