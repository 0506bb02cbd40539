#include "server/models/stored_points.h"

#include "fovea/base/status.h"
#include "server/models/payload.h"
#include "server/options.h"
#include "src/payload/points.h"

namespace fovea {

absl::StatusOr<v1::RememberedPoints> ParseStoredPoints(std::string_view payload) {
  constexpr size_t kMaxBytesPerPoint = 21 << 10;
  v1::RememberedPoints points;
  FOVEA_RETURN_IF_ERROR(ParsePayload(payload, kMaxBytesPerPoint * kMostPoints, "set of points", points));
  return points;
}

absl::StatusOr<std::vector<VersionId>> CheckStoredPoints(std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const v1::RememberedPoints points, ParseStoredPoints(payload));
  FOVEA_RETURN_IF_ERROR(FromProto(points, kMostPoints).status());
  return std::vector<VersionId>();
}

std::string DescribeStoredPoints(std::string_view payload) {
  const v1::RememberedPoints points = ParseStoredPoints(payload).value_or(v1::RememberedPoints());
  std::string text;
  for (const v1::RememberedPoint& point : points.points()) {
    text += fmt::format("({}, {}){}{}\n", point.x(), point.y(), point.label().empty() ? "" : " ", point.label());
  }
  return text;
}

}  // namespace fovea
