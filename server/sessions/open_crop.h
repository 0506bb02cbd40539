// Crops as a client asked for them.
#pragma once

#include <optional>

#include "fovea/gaze/pipeline.h"
#include "fovea/v1/crop.pb.h"
#include "server/sessions/session.h"
#include "src/reframe/live_cropper.h"

namespace fovea {

bool IsSoundHandover(const v1::CropHandover& handover);
absl::Status CheckCropOptions(const v1::CropOptions& options);

// Tells a stream's leading frames, which an earlier stream has cropped, from the rest.
class CropWarmUp {
 public:
  explicit CropWarmUp(const v1::CropOptions& options);

  // Takes the frames in order. The window that was handed over, if this frame is one of those.
  std::optional<v1::CropWindow> WindowFor(const v1::FrameStatus& frame);

 private:
  std::optional<v1::CropHandover> handover_;
};

// The crop that comes with a prediction.
class LiveCrop {
 public:
  // The options must have passed the check.
  LiveCrop(const v1::CropOptions& options, bool still);

  // Takes the frames in order.
  v1::CropWindow Follow(const v1::FrameStatus& frame, const Prediction& prediction);

 private:
  const double aspect_;
  const bool still_;
  CropWarmUp warm_up_;
  LiveCropper cropper_;
};

}  // namespace fovea
