#pragma once

#include <optional>

#include "fovea/analyzer.h"
#include "src/reframe/scene.h"

namespace fovea {

// Tells a resumed stream's leading frames, which the earlier stream has cropped already, from the rest.
class CropWarmUp {
 public:
  explicit CropWarmUp(std::optional<CropHandover> handover = {}) : handover_(handover) {}

  // Takes the frames in order. The window that was handed over, if this frame is one of those.
  std::optional<cv::Rect> WindowFor(const CropScene& frame) {
    if (!handover_) return std::nullopt;
    const auto [time, window] = *handover_;
    if (frame.seconds >= time.count()) handover_.reset();
    const bool fits = int64_t{window.x} + window.width <= frame.display_size.width &&
                      int64_t{window.y} + window.height <= frame.display_size.height;
    return fits && frame.seconds <= time.count() ? std::optional(window) : std::nullopt;
  }

 private:
  std::optional<CropHandover> handover_;
};

}  // namespace fovea
