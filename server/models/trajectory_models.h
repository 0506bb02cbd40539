// Trajectory models, built in and stored.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "server/models/catalogue.h"
#include "src/trajectory/anticipator.h"

namespace fovea {

inline constexpr std::string_view kTrajectoryKind = "trajectory";

// The default first.
inline constexpr std::array<std::string_view, 2> kBuiltInTrajectoryNames = {"physics", "paper-kalman"};
std::string BuiltInTrajectoryPayload(std::string_view name);

// As ModelKind has them.
absl::StatusOr<std::vector<VersionId>> CheckTrajectoryModel(std::string_view payload);
std::string DescribeTrajectoryModel(std::string_view payload);

struct LoadedTrajectoryModel {
  VersionId id;
  std::shared_ptr<const TrajectoryModel> model;
  std::string sha256;  // Of its payload.
};
// An empty reference means the default built-in model.
absl::StatusOr<LoadedTrajectoryModel> LoadTrajectoryModel(const Catalogue& catalogue, std::string_view reference);

}  // namespace fovea
