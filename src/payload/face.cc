#include "src/payload/face.h"

namespace fovea {

FaceProtos ToProto(const std::vector<TrackedFace>& faces, cv::Size display_size) {
  FaceProtos protos;
  for (auto [id, face] : faces) {
    face.box = WholePixelBox(face.box, display_size);
    if (!face.box.empty()) (*protos.Add() = ToProto(face)).set_id(id);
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

}  // namespace fovea
