#include "server/sessions/open_points.h"

#include "fovea/base/status.h"
#include "server/models/stored_points.h"
#include "server/sessions/reserve.h"
#include "src/payload/points.h"

namespace fovea {

absl::StatusOr<std::unique_ptr<OpenPoints>> OpenPoints::Create(const v1::PointSearch& search,
                                                               const SessionContext& context, ModelPins& pins) {
  auto open = std::make_unique<OpenPoints>();
  FOVEA_ASSIGN_OR_RETURN(open->options_, OptionsFromProto(search));
  v1::RememberedPoints stored;
  if (search.has_name()) {
    FOVEA_ASSIGN_OR_RETURN(const std::string reference, pins.Reference(v1::MODEL_ROLE_POINTS, search.name()));
    FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded, context.catalogue.Load(reference));
    FOVEA_RETURN_IF_ERROR(pins.Add(v1::MODEL_ROLE_POINTS, loaded.version.id.ToString(), loaded.version.payload_sha256));
    FOVEA_RETURN_IF_ERROR(CheckKind(loaded.version, kPointsKind, "remembered points"));
    FOVEA_ASSIGN_OR_RETURN(stored, ParseStoredPoints(loaded.payload));
  }
  const v1::RememberedPoints& points = search.has_name() ? stored : search.remembered();
  FOVEA_ASSIGN_OR_RETURN(open->points_, FromProto(points, context.options.limits.points));

  constexpr int64_t kBytesPerPoint = 48 << 10;  // Its pixels, and what searches derive from them.
  FOVEA_ASSIGN_OR_RETURN(open->lease_, Reserve(context.budget, kBytesPerPoint * points.points_size(),
                                               fmt::format("looking for {} points", points.points_size())));
  for (const v1::RememberedPoint& point : points.points()) {
    v1::LocatedPoint& answer = *open->blank_answers_.Add();
    answer.set_remembered_x(point.x());
    answer.set_remembered_y(point.y());
    answer.set_label(point.label());
  }
  return open;
}

OpenPoints::Answers OpenPoints::ToProto(const std::vector<Match>& matches) const {
  Answers answers = blank_answers_;
  for (int i = 0; i < answers.size(); ++i) Fill(matches[i], answers[i]);
  return answers;
}

}  // namespace fovea
