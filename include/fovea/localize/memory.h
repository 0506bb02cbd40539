#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "fovea/localize/scene.h"

namespace fovea {

namespace localize {
struct PointCache;
}

// All that is stored of a point: the pixels around it. Descriptors are derived from them when needed, so stored points
// outlive changes to the search.
struct Appearance {
  static constexpr int kRadius = 32;  // Of the patch kept on each octave, in that octave's pixels.

  cv::Point2f position;  // In the displayed picture where it was memorised.
  cv::Point2f centre;    // The same in that picture's gray view, of which `octaves` are parts.
  float acuity = 1;      // See Scene::Acuity().
  Pyramid octaves;
};

// Immutable and thread-safe; copies are cheap.
class RememberedPoint {
 public:
  // InvalidArgument if the parts of `appearance` do not fit together.
  static absl::StatusOr<RememberedPoint> From(Appearance appearance);

  const Appearance& appearance() const;
  cv::Point2f position() const { return appearance().position; }

  // The gradient around the point in its weakest direction, in gray levels a pixel (the Shi-Tomasi measure).
  float texture() const;
  // Whether the point lies in a textureless area or on a plain straight edge, where it cannot be localised.
  bool blank() const;

  localize::PointCache& cache() const { return *cache_; }

 private:
  explicit RememberedPoint(std::shared_ptr<localize::PointCache> cache) : cache_(std::move(cache)) {}

  std::shared_ptr<localize::PointCache> cache_;
};

// `position` is a pixel of the displayed picture. InvalidArgument if it lies outside.
absl::StatusOr<RememberedPoint> Memorize(const Scene& scene, cv::Point2f position);

}  // namespace fovea
