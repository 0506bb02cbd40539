#include "server/sessions/open_crop.h"

#include <cmath>

#include "fovea/base/status.h"
#include "src/gaze/crop_scene.h"
#include "src/reframe/planner.h"
#include "src/wire/crop.h"

namespace fovea {

bool IsSoundHandover(const v1::CropHandover& handover) {
  const v1::CropWindow& window = handover.window();
  return std::isfinite(handover.time_seconds()) && window.x() >= 0 && window.y() >= 0 && window.w() > 0 &&
         window.h() > 0;
}

absl::Status CheckCropOptions(const v1::CropOptions& options) {
  FOVEA_RETURN_IF_ERROR(WithContext(CheckAspect(options.aspect()), "crop"));
  if (!options.has_handover() || IsSoundHandover(options.handover())) return absl::OkStatus();
  return InvalidArgument("crop.handover must hold a time and a window that an earlier stream gave");
}

CropWarmUp::CropWarmUp(const v1::CropOptions& options) {
  if (options.has_handover()) handover_ = options.handover();
}

std::optional<v1::CropWindow> CropWarmUp::WindowFor(const v1::FrameStatus& frame) {
  if (!handover_) return std::nullopt;
  const v1::CropWindow& window = handover_->window();
  const bool fits =
      int64_t{window.x()} + window.w() <= frame.width() && int64_t{window.y()} + window.h() <= frame.height();
  const auto result = fits && frame.time_seconds() <= handover_->time_seconds() ? std::optional(window) : std::nullopt;
  if (frame.time_seconds() >= handover_->time_seconds()) handover_.reset();
  return result;
}

LiveCrop::LiveCrop(const v1::CropOptions& options, bool still)
    : aspect_(options.aspect()), still_(still), warm_up_(options), cropper_(aspect_) {
  if (options.has_handover()) cropper_.StartFrom(FromProto(options.handover().window()));
}

v1::CropWindow LiveCrop::Follow(const v1::FrameStatus& frame, const Prediction& prediction) {
  const CropScene scene = SceneToCrop(prediction, frame.time_seconds());
  if (still_) return ToCropWindow(CropStill(scene, aspect_));
  if (const std::optional<v1::CropWindow> window = warm_up_.WindowFor(frame)) return *window;
  return ToCropWindow(cropper_.Follow(scene));
}

}  // namespace fovea
