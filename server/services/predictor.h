#pragma once

#include <memory>
#include <string>

#include "fovea/v1/gaze_service.pb.h"
#include "server/models/face_models.h"
#include "server/sessions/open_crop.h"
#include "server/sessions/open_points.h"

namespace fovea {

// A pipeline set up as a client asked.
struct Predictor {
  std::string model;
  bool with_map;
  Pipeline pipeline;
  std::unique_ptr<OpenPoints> points;  // Null if none were asked for.
  std::string face_model;              // Empty if no faces were.
  std::string trajectory_model;        // Empty if no balls were asked for.
  ByteBudget::Lease balls_lease;
  std::unique_ptr<LiveCrop> crop;  // Null if none was asked for.
  std::string motor_map;           // Empty if none was named.

  static absl::StatusOr<std::unique_ptr<Predictor>> Create(const v1::PredictOptions& options,
                                                           const SessionContext& context, FaceUse use);
  static absl::StatusOr<std::unique_ptr<Predictor>> ForStill(v1::PredictOptions options, const v1::Frame& still,
                                                             const SessionContext& context);

  // As StreamInfo lists them.
  google::protobuf::RepeatedPtrField<std::string> Models() const;

  // Makes the options that this came from name the versions that it got.
  void Pin(v1::PredictOptions& options) const;

  // Takes the frames in order. `prediction` is null for one that was skipped or bad.
  v1::Prediction Answer(v1::FrameStatus status, const Prediction* prediction) const;

  void Count(const v1::PredictOptions& options, RpcMetrics& metrics) const;
};

}  // namespace fovea
