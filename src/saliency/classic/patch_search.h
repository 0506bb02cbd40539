#pragma once

#include <optional>
#include <span>
#include <vector>

#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"

namespace fovea::saliency {

// One scale of the context-aware model: each patch's distance from its nearest neighbours, with near ones counting for
// more. It subsamples the search and not the picture: queries lie on a lattice, candidates are a fixed few, and patches
// are compared by their principal components.
class PatchSearch {
 public:
  struct Scale {
    double factor;
    int patch_radius;
    double query_stride;
  };

  // For pictures of `size` and maps on `grid`.
  PatchSearch(cv::Size size, Scale scale, cv::Size grid);

  // The picture is continuous, with its three planes one below the other and values around 0.
  void AddSaliency(const Map& picture, Map sum) const;

 private:
  struct Patches {
    void Add(int corner, cv::Point2d position, double unit_length);

    std::vector<int> corners;  // Of each, as an index into the first plane.
    std::vector<float> x;
    std::vector<float> y;
  };

  // The picture at one size, and the candidates that are drawn from it.
  struct Level {
    cv::Size size;
    std::optional<SeparableFilter> shrink;  // From the level before. None if the size is the same.
    Patches candidates;
  };

  Patches DrawCandidates(cv::Size size, double unit_length) const;
  void Gather(const Map& picture, std::span<const int> corners, Map patches) const;
  Map Shrink(const Level& level, const Map& picture, Scratch& scratch) const;
  void MeasureQueries(const Map& picture, const Map& basis, const Map& candidates, Map distances) const;

  int radius_;
  std::vector<Level> levels_;
  int candidate_count_ = 0;
  Patches queries_;
  cv::Size lattice_;
  std::optional<SeparableFilter> to_grid_;
};

// Sizes round up.
cv::Size ScaledSize(cv::Size size, double factor);

}  // namespace fovea::saliency
