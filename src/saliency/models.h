// The built-in saliency models.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/frame/frame.h"
#include "fovea/frame/map.h"

namespace fovea {

// One frame's saliency under a model that remembers the whole shot.
class TemporalSaliencyState {
 public:
  virtual ~TemporalSaliencyState() = default;

  // Does the part of map() that needs no other frame's state. Optional. Thread-safe.
  virtual void Gather() const = 0;

  // Computes the map, and earlier frames' states if need be. The result does not depend on the order of calls.
  // Thread-safe.
  virtual Map map() const = 0;
};

// One version of a model.
struct SaliencyModel {
  std::string Id() const;  // name@version

  std::string_view name;
  // The current frame's saliency, in [0, 1], on a grid of the model's choosing. Never NaN. The result depends on the
  // window alone, and calls may run at once.
  std::function<Map(const FrameWindow& window)> compute;
  // Replaces `compute` for a model with a memory. It takes every frame in order, with the state that it returned for
  // the one before, and the number of frames between them that were dropped under load.
  std::function<std::shared_ptr<const TemporalSaliencyState>(
      const FrameWindow& window, std::shared_ptr<const TemporalSaliencyState> before, uint32_t dropped)>
      follow;
  int version = 1;
};

std::vector<std::string_view> SaliencyModelNames();

// By "name@version", or by "name" for its newest version. Null if there is none. Each version has one address.
const SaliencyModel* FindSaliencyModel(std::string_view reference);

// The centre bias of gaze in any picture: a centred Gaussian on a low floor, with a peak of 1.
Map CenterPrior(cv::Size size);

}  // namespace fovea
