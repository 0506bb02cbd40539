#include "src/payload/model.h"

#include <google/protobuf/util/time_util.h>

namespace fovea {

v1::Model ToProto(const Model& model, bool built_in) {
  v1::Model proto;
  proto.set_name(model.name);
  proto.set_kind(model.kind);
  proto.set_built_in(built_in);
  proto.set_version_count(model.version_count);
  proto.set_latest_version(model.latest);
  proto.mutable_aliases()->insert(model.aliases.begin(), model.aliases.end());
  proto.set_etag(model.etag);
  return proto;
}

v1::ModelVersion ToProto(const Version& version) {
  v1::ModelVersion proto;
  proto.set_name(version.id.name);
  proto.set_version(version.id.number);
  proto.set_kind(version.card.kind);
  proto.set_parent_version(version.parent);
  if (const int64_t microseconds = version.created.time_since_epoch().count(); microseconds != 0) {
    *proto.mutable_create_time() = google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(microseconds);
  }
  proto.set_size_bytes(version.payload_bytes);
  proto.set_sha256(version.payload_sha256);
  for (const VersionId& member : version.card.members) proto.add_members(member.ToString());
  proto.set_training_summary(version.card.summary);
  proto.mutable_scores()->insert(version.card.scores.begin(), version.card.scores.end());
  return proto;
}

WriteGuard FromProto(const v1::WriteGuard& guard) { return {.etag = guard.etag(), .request_id = guard.request_id()}; }

}  // namespace fovea
