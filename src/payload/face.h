// Faces and rank-order models, to and from the API's messages.
#pragma once

#include "fovea/v1/face.pb.h"
#include "fovea/v1/face_service.pb.h"
#include "src/face/face_finder.h"
#include "src/face/rank_order.h"

namespace fovea {

using FaceProtos = google::protobuf::RepeatedPtrField<v1::Face>;

// Boxes are cut at the edge of a picture of this size.
FaceProtos ToProto(const std::vector<TrackedFace>& faces, cv::Size display_size);

// With the box rounded, but not cut.
v1::Face ToProto(const Face& face);
Face FromProto(const v1::Face& face);

v1::RankOrderModel ToProto(const RankOrderModel& model);
absl::StatusOr<RankOrderModel> FromProto(const v1::RankOrderModel& model);

// The model that is compiled in, from models/rank-order.txtpb.
const v1::RankOrderModel& BuiltInRankOrder();

v1::FiringMap ToProto(const FiringMap& map);
absl::StatusOr<FiringMap> FromProto(const v1::FiringMap& map);

}  // namespace fovea
