// Remembered points as a kind of stored model. The payload is a v1::RememberedPoints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fovea/v1/points.pb.h"
#include "src/store/version.h"

namespace fovea {

inline constexpr std::string_view kPointsKind = "points";

absl::StatusOr<v1::RememberedPoints> ParseStoredPoints(std::string_view payload);

// For ModelKind.
absl::StatusOr<std::vector<VersionId>> CheckStoredPoints(std::string_view payload);
std::string DescribeStoredPoints(std::string_view payload);

}  // namespace fovea
