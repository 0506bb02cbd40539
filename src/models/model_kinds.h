// The kinds of model that can be stored. A new one is an entry in the table of model_kinds.cc.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/store/version.h"

namespace fovea {

inline constexpr std::string_view kFusionKind = "fusion";
inline constexpr std::string_view kPointsKind = "points";
inline constexpr std::string_view kMotorMapKind = "motor-map";
inline constexpr std::string_view kRankOrderKind = "rank-order";
inline constexpr std::string_view kTrajectoryKind = "trajectory";

// The most remembered points in one model, or in one search.
inline constexpr int kMaxRememberedPoints = 4096;

struct ModelKind {
  std::string_view name;
  // Fails unless this build can serve the payload exactly. Returns the versions that it would be built on. Where
  // the payload names no version, that is the one in `pinned`, or else the newest.
  absl::StatusOr<std::vector<VersionId>> (*check)(std::string_view payload, std::span<const VersionId> pinned);
  // For people to read.
  std::string (*describe)(std::string_view payload);
};

// FailedPrecondition for a kind that this build does not store.
absl::StatusOr<const ModelKind*> FindModelKind(std::string_view name);

// Fails unless this build has the model's kind and the very versions of its members, and accepts its payload.
absl::Status CheckServable(const ModelCard& card, std::string_view payload);

}  // namespace fovea
