#pragma once

#include <memory>
#include <optional>

#include "fovea/v1/gaze_service.pb.h"
#include "server/sessions/open_balls.h"
#include "server/sessions/open_crop.h"
#include "server/sessions/open_decision.h"
#include "server/sessions/open_pipeline.h"
#include "server/sessions/open_points.h"
#include "server/sessions/resume_state.h"

namespace fovea {

// The analyses of Predict, PredictImage and PredictImages, set up as a client asked.
class Predictor {
 public:
  // Pins its models in `resume`, and starts its crop from there.
  static absl::StatusOr<std::unique_ptr<Predictor>> Create(const v1::PredictOptions& options, bool stills,
                                                           const SessionContext& context, ResumeState& resume);

  OpenPipeline& pipeline() { return *pipeline_; }

  // Takes the frames in order. `prediction` is null for one that was skipped or bad.
  v1::Prediction Answer(v1::FrameStatus status, const Prediction* prediction);

 private:
  absl::Status Open(const v1::PredictOptions& options, bool stills, const SessionContext& context, ResumeState& resume);
  Pipeline MakePipeline(bool headless_still) const;
  void Count(const v1::PredictOptions& options, const ModelPins& pins, RpcMetrics& metrics) const;

  DensityMaker densities_;
  bool with_map_ = false;
  int fixations_ = 0;
  std::unique_ptr<OpenPoints> points_;  // Each of these four is empty unless it was asked for.
  std::optional<FaceFinder> faces_;
  std::optional<OpenBalls> balls_;
  std::optional<LiveCrop> crop_;
  OpenDecision decision_;
  std::optional<OpenPipeline> pipeline_;
};

}  // namespace fovea
