#include "src/payload/prediction.h"

#include "fovea/wire/convert.h"
#include "src/payload/ball.h"
#include "src/payload/decision.h"
#include "src/payload/face.h"
#include "src/wire/enums.h"

namespace fovea {

static_assert(InStep(EyeMovement::kJump, v1::EyeMovement_MAX));

v1::Reset ToProto(Reset reset) {
  static_assert(static_cast<v1::Reset>(Reset::kTimeWentBack) == v1::RESET_TIME_WENT_BACK);
  return static_cast<v1::Reset>(reset);
}

v1::Ball ToProto(const TrackedBall& ball) {
  v1::Ball proto;
  Fill(ball.anticipation, proto);
  for (const cv::Point2f& point : ball.trail) *proto.add_trail() = ToProto(Vec3{point.x, point.y});
  return proto;
}

v1::Prediction ToProto(const Prediction& prediction, bool with_map) {
  v1::Prediction proto;
  if (!prediction.densities.empty()) {
    const Density& density = prediction.densities.front();
    proto.set_nothing_salient(density.nothing_salient);
    if (with_map) *proto.mutable_map() = ToProto(density.map);
  }
  for (const TrackedBall& ball : prediction.balls) *proto.add_balls() = ToProto(ball);
  if (prediction.gaze) {
    v1::Gaze& gaze = *proto.mutable_gaze();
    gaze.set_x(prediction.gaze->point.x);
    gaze.set_y(prediction.gaze->point.y);
    gaze.set_movement(ToWire<v1::EyeMovement>(prediction.gaze->movement));
  }
  for (const Fixation& fixation : prediction.fixations) {
    v1::Fixation& added = *proto.add_fixations();
    added.set_x(fixation.point.x);
    added.set_y(fixation.point.y);
    added.set_strength(fixation.strength);
  }
  if (prediction.decision) *proto.mutable_decision() = ToProto(*prediction.decision, prediction.saccade);
  *proto.mutable_faces() = ToProto(prediction.faces, prediction.display_size);
  return proto;
}

}  // namespace fovea
