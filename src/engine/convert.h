// The Analyzer's options and predictions, from and to the API's messages. Each analysis defines its own part.
// AnalyzerOptions::Validate() checks the values.
#pragma once

#include <span>

#include "fovea/analyzer.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

absl::StatusOr<AnalyzerOptions> FromProto(const v1::PredictOptions& proto);
SaliencyChoice FromProto(const v1::SaliencyModel& model);
// An empty list means the default model.
std::vector<SaliencyChoice> FromProto(const google::protobuf::RepeatedPtrField<v1::SaliencyModel>& models);
absl::StatusOr<PointOptions> FromProto(const v1::PointSearch& search);
FaceOptions FromProto(const v1::FaceOptions& proto);
BallOptions FromProto(const v1::BallOptions& proto);
LiveCropOptions FromProto(const v1::CropOptions& proto);
CropHandover FromProto(const v1::CropHandover& handover);

// All but the frame's status. `asked` is AnalyzerOptions::analyses.
v1::Prediction ToProto(const Prediction& prediction, std::span<const std::string> asked);
v1::LocatedPoint ToProto(const LocatedPoint& point);
v1::Ball ToProto(const TrackedBall& ball);

inline v1::Reset ToProto(Reset reset) {
  static_assert(static_cast<v1::Reset>(Reset::kTimeWentBack) == v1::RESET_TIME_WENT_BACK);
  return static_cast<v1::Reset>(reset);
}

// The reset and the shot change.
inline void SetShotStatus(const Prediction& prediction, v1::FrameStatus& status) {
  status.set_reset(ToProto(prediction.reset));
  if (!prediction.shot_change) return;
  status.mutable_shot_change()->set_first_seconds(Seconds(prediction.shot_change->first));
  status.mutable_shot_change()->set_last_seconds(Seconds(prediction.shot_change->last));
}

}  // namespace fovea
