#include "fovea/localize/memory.h"

#include "fovea/base/status.h"
#include "fovea/frame/gaze_point.h"
#include "src/localize/caches.h"
#include "src/localize/search/window.h"

namespace fovea {
namespace {

constexpr int kKeptSide = 2 * Appearance::kRadius + 1;

absl::Status CheckAppearance(const Appearance& appearance) {
  constexpr float kFarthest = 1 << 20;
  for (const float value : {appearance.position.x, appearance.position.y, appearance.centre.x, appearance.centre.y}) {
    if (!(value >= -0.5F && value < kFarthest)) return InvalidArgument("{} is not a coordinate of a picture", value);
  }
  if (!(appearance.acuity >= 1 && appearance.acuity <= 32)) {
    return InvalidArgument("the acuity is {}; it must be from 1 to 32", appearance.acuity);
  }
  for (int octave = 0; octave < kOctaves; ++octave) {
    const cv::Size size = appearance.octaves[octave].pixels.size();
    if (std::min(size.width, size.height) < 2 || std::max(size.width, size.height) > kKeptSide) {
      return InvalidArgument("octave {} is {}x{}; each side must be from 2 to {}", octave, size.width, size.height,
                             kKeptSide);
    }
    const cv::Point2f centre = localize::OctavePose(appearance.octaves, {appearance.centre}, octave).own.centre;
    if (!IsOnPicture(centre + cv::Point2f(1, 1), size + cv::Size(2, 2))) {
      return InvalidArgument("octave {} does not hold the point", octave);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RememberedPoint> RememberedPoint::From(Appearance appearance) {
  FOVEA_RETURN_IF_ERROR(CheckAppearance(appearance));
  auto cache = std::make_shared<localize::PointCache>();
  const float spacing = 2 * appearance.acuity;
  const localize::OctavePose around(appearance.octaves, {appearance.centre, localize::Scaling(spacing)});
  cache->texture = WeakestGradient(localize::Window(around)) / spacing;
  cache->appearance = std::move(appearance);
  return RememberedPoint(std::move(cache));
}

const Appearance& RememberedPoint::appearance() const { return cache_->appearance; }

float RememberedPoint::texture() const { return cache_->texture; }

bool RememberedPoint::blank() const {
  constexpr float kNoiseTexture = 0.4F;  // What a camera's noise and compression leave on a flat wall.
  return texture() < kNoiseTexture;
}

absl::StatusOr<RememberedPoint> Memorize(const Scene& scene, cv::Point2f position) {
  const cv::Size size = scene.display_size();
  if (!IsOnPicture(position, size)) {
    return InvalidArgument("the point ({}, {}) lies outside the {}x{} picture; give pixels from its top left corner",
                           position.x, position.y, size.width, size.height);
  }
  Appearance appearance{.position = position, .centre = scene.ToView(position)};
  appearance.acuity = scene.Acuity(appearance.centre);
  appearance.octaves = Surroundings(scene.pyramid(), appearance.centre, Appearance::kRadius);
  for (Octave& octave : appearance.octaves) octave.pixels = octave.pixels.clone();
  return RememberedPoint::From(std::move(appearance));
}

}  // namespace fovea
