#pragma once

#include "src/reframe/director.h"
#include "src/render/saliency_source.h"

namespace fovea {

// Holds predictions back until the director has settled their windows. The jobs on files and the server's PlanCrop both
// use it. Not thread-safe.
class PlannedCrop {
 public:
  static constexpr int kMaxDensitySide = 88;  // Larger densities are shrunk, since hundreds are held.

  // The aspect must pass CheckAspect(). Each of some `stills` is settled at once.
  PlannedCrop(double aspect, bool densities, bool stills)
      : director_(Remit::OfCrop(aspect)), densities_(densities), stills_(stills) {}

  int64_t most_director_bytes() const { return director_.most_bytes(); }

  void StartFrom(const cv::Rect& window) { director_.StartFrom(window); }

  // Takes the frames in order. One without a scene does not affect the others, and gets an empty window.
  void Add(const Prediction& prediction, std::optional<CropScene> scene);
  void Finish() { Settle(director_.Finish()); }

  // The oldest frame, once its window is settled.
  std::optional<FrameSaliency> Take();

 private:
  void Settle(const std::vector<Direction>& directions);

  Director director_;
  const bool densities_;
  const bool stills_;
  std::deque<FrameSaliency> held_;
  size_t settled_ = 0;  // How many of them, from the front.
};

}  // namespace fovea
