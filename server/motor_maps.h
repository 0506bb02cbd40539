// Motor maps as stored models.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fovea/saccade/motor_map.h"
#include "server/catalogue.h"

namespace fovea {

inline constexpr std::string_view kMotorMapKind = "motor-map";

// As ModelKind has them.
absl::StatusOr<std::vector<VersionId>> CheckMotorMap(std::string_view payload);
std::string DescribeMotorMap(std::string_view payload);

struct LoadedMotorMap {
  VersionId id;
  MotorMap map;
};
absl::StatusOr<LoadedMotorMap> LoadMotorMap(const Catalogue& catalogue, std::string_view reference);

}  // namespace fovea
