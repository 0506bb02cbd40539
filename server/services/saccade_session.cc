#include "server/services/saccade_session.h"

#include "src/payload/model.h"
#include "src/wire/motor_map.h"

namespace fovea {

absl::StatusOr<v1::MapAnswers> MapHolder::Answer(const v1::MapQuery& query) const {
  constexpr int kMostCases = 10'000;
  if (query.cases_size() > kMostCases) {
    return ResourceExhausted("the query has {} cases; the limit is {}", query.cases_size(), kMostCases);
  }
  v1::MapAnswers answers;
  for (const v1::MapQuery::Case& asked : query.cases()) {
    const cv::Point2d pixel(asked.target().x(), asked.target().y());
    const Motion position = FromProto(asked.position());
    FOVEA_RETURN_IF_ERROR(limits().CheckInView(pixel));
    FOVEA_RETURN_IF_ERROR(CheckPosition(position));
    *answers.add_moves() = ToProto(limits().Limit(map().Command(pixel, position), position));
  }
  return answers;
}

absl::StatusOr<v1::ModelVersion> MapHolder::Store(const v1::StoreMap& store, Catalogue& catalogue) const {
  const VersionId opened = origin();
  const std::string payload = ToProto(map()).SerializeAsString();
  NewVersion addition{.name = store.name().empty() ? opened.name : store.name(),
                      .card = Card(),
                      .payload = payload,
                      .keep_default = store.keep_default()};
  if (addition.name.empty()) return InvalidArgument("the map has no name; give one in `open` or in `store`");
  if (!is_trained()) {
    return absl::FailedPreconditionError(
        "the map has learned nothing yet, so it was not stored; calibrate for more runs");
  }
  addition.card.kind = kMotorMapKind;
  if (addition.name == opened.name) addition.parent = opened.number;
  FOVEA_ASSIGN_OR_RETURN(const Version version, catalogue.Add(addition, FromProto(store.guard())));
  return ToProto(version);
}

}  // namespace fovea
