// Motor maps as stored models.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/models/catalogue.h"
#include "src/saccade/controller.h"
#include "src/wire/motor_map.h"

namespace fovea {

inline constexpr std::string_view kMotorMapKind = "motor-map";

// As ModelKind has them.
absl::StatusOr<std::vector<VersionId>> CheckMotorMap(std::string_view payload);
std::string DescribeMotorMap(std::string_view payload);

struct OpenMotorMap {
  VersionId id;
  SaccadeController controller;
  std::string sha256;  // Of its payload.

  // Pins the version. `head` is the client's own description of its head, or null.
  static absl::StatusOr<OpenMotorMap> Create(const Catalogue& catalogue, std::string_view reference,
                                             const v1::Device* head);
};

}  // namespace fovea
