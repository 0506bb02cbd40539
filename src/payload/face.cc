#include "src/payload/face.h"

#include <algorithm>

#include <google/protobuf/text_format.h>

#include "fovea/base/status.h"
#include "rank-order.txtpb.h"

namespace fovea {

FaceProtos ToProto(const std::vector<TrackedFace>& faces, cv::Size display_size) {
  FaceProtos protos;
  for (auto [id, face, talking] : faces) {
    face.box = WholePixelBox(face.box, display_size);
    if (face.box.empty()) continue;
    v1::Face& proto = *protos.Add() = ToProto(face);
    proto.set_id(id);
    if (talking) proto.set_talking(*talking);
  }
  return protos;
}

v1::Face ToProto(const Face& face) {
  v1::Face proto;
  const cv::Rect box = face.box;
  proto.set_x(box.x);
  proto.set_y(box.y);
  proto.set_w(box.width);
  proto.set_h(box.height);
  proto.set_score(face.score);
  v1::FaceLandmarks& marks = *proto.mutable_landmarks();
  marks.set_left_eye_x(face.left_eye.x);
  marks.set_left_eye_y(face.left_eye.y);
  marks.set_right_eye_x(face.right_eye.x);
  marks.set_right_eye_y(face.right_eye.y);
  marks.set_mouth_x(face.mouth.x);
  marks.set_mouth_y(face.mouth.y);
  return proto;
}

Face FromProto(const v1::Face& face) {
  const v1::FaceLandmarks& marks = face.landmarks();
  return {.box = cv::Rect(face.x(), face.y(), face.w(), face.h()),
          .score = face.score(),
          .left_eye = {marks.left_eye_x(), marks.left_eye_y()},
          .right_eye = {marks.right_eye_x(), marks.right_eye_y()},
          .mouth = {marks.mouth_x(), marks.mouth_y()}};
}

v1::RankOrderModel ToProto(const RankOrderModel& model) {
  v1::RankOrderModel proto;
  for (const RankOrderModel::Feature& feature : model.features) {
    v1::RankOrderModel::Feature& added = *proto.add_features();
    added.set_x(feature.offset.x);
    added.set_y(feature.offset.y);
    added.mutable_weights()->Add(feature.weights.begin(), feature.weights.end());
  }
  proto.set_x(model.box.x);
  proto.set_y(model.box.y);
  proto.set_w(model.box.width);
  proto.set_h(model.box.height);
  return proto;
}

absl::StatusOr<RankOrderModel> FromProto(const v1::RankOrderModel& model) {
  if (model.features_size() != RankOrderModel::kFeatures) {
    return InvalidArgument("the model has {} features; it must have two eyes and a mouth", model.features_size());
  }
  RankOrderModel result{.box = {model.x(), model.y(), model.w(), model.h()}};
  for (size_t i = 0; const v1::RankOrderModel::Feature& feature : model.features()) {
    RankOrderModel::Feature& own = result.features[i++];
    own.offset = {feature.x(), feature.y()};
    // cv::saturate_cast overflows near the largest int.
    for (const int weight : feature.weights()) {
      own.weights.push_back(static_cast<int16_t>(std::clamp(weight, INT16_MIN, INT16_MAX)));
    }
  }
  FOVEA_RETURN_IF_ERROR(result.Validate());
  return result;
}

const v1::RankOrderModel& BuiltInRankOrder() {
  static const v1::RankOrderModel model = [] {
    v1::RankOrderModel parsed;
    google::protobuf::TextFormat::ParseFromString(std::string(kRankOrderText), &parsed);
    return parsed;
  }();
  return model;
}

v1::FiringMap ToProto(const FiringMap& map) {
  v1::FiringMap proto;
  proto.set_name(map.name);
  proto.set_width(map.times.cols);
  proto.set_height(map.times.rows);
  proto.mutable_values()->assign(map.times.begin(), map.times.end());
  return proto;
}

absl::StatusOr<FiringMap> FromProto(const v1::FiringMap& map) {
  if (map.values().empty() || map.values().size() != uint64_t{map.width()} * map.height()) {
    return InvalidArgument("a firing map of {}x{} has {} values", map.width(), map.height(), map.values().size());
  }
  FiringMap result{map.name(), cv::Mat1b(static_cast<int>(map.height()), static_cast<int>(map.width()))};
  std::ranges::copy(map.values(), result.times.data);
  return result;
}

}  // namespace fovea
