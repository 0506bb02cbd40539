// The built-in saliency models.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "fovea/frame/frame.h"
#include "fovea/frame/map.h"

namespace fovea {

// One frame's saliency under a model that remembers the whole shot.
class TemporalSaliencyState {
 public:
  virtual ~TemporalSaliencyState() = default;

  // Does ahead of map() the part of the work that needs no other moment. Thread-safe.
  virtual void Gather() const = 0;

  // Does the work, for earlier moments too if nobody has. The result does not depend on who asks when. Thread-safe.
  virtual Map map() const = 0;
};

struct SaliencyModel {
  std::string_view name;
  // The current frame's saliency, in [0, 1], on a grid of the model's choosing. Never NaN. The result depends on the
  // window alone, and calls may run at once.
  Map (*compute)(const FrameWindow& window) = nullptr;
  // What a model with a memory has instead. It takes every frame in order, with what it gave for the one before
  // and the number of frames between them that were dropped under load.
  std::shared_ptr<const TemporalSaliencyState> (*follow)(const FrameWindow& window,
                                                         std::shared_ptr<const TemporalSaliencyState> before,
                                                         uint32_t dropped) = nullptr;
};

std::vector<std::string_view> SaliencyModelNames();

// Null if no model has that name.
const SaliencyModel* FindSaliencyModel(std::string_view name);

// Where people look in any picture: a centred Gaussian on a low floor, with a peak of 1.
Map CenterPrior(cv::Size size);

}  // namespace fovea
