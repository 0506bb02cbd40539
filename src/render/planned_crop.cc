#include "src/render/planned_crop.h"

#include "fovea/frame/frame.h"

namespace fovea {

void PlannedCrop::Add(const Prediction& prediction, std::optional<CropScene> scene) {
  FrameSaliency& frame = held_.emplace_back(SaliencyOf(prediction, densities_));
  if (std::max(frame.density.cols, frame.density.rows) > kMaxDensitySide) {
    frame.density = ToDensity(Resample(frame.density, ViewSize(frame.display_size, View::k88)));
  }
  if (stills_) return Settle({scene ? DirectStill(*scene, director_.remit()) : Direction()});
  Settle(director_.Add(std::move(scene)));
}

void PlannedCrop::Settle(const std::vector<Direction>& directions) {
  for (const Direction& direction : directions) held_[settled_++].window = WindowOf(direction);
}

std::optional<FrameSaliency> PlannedCrop::Take() {
  if (settled_ == 0) return std::nullopt;
  FrameSaliency frame = std::move(held_.front());
  held_.pop_front();
  --settled_;
  return frame;
}

}  // namespace fovea
