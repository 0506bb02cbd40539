#include "fovea/scoring/gaze_pool.h"

#include <algorithm>
#include <numbers>

namespace fovea {

GazePool::GazePool(std::span<const StimulusPoints> stimuli) {
  for (const StimulusPoints& stimulus : stimuli) Add(stimulus);
}

void GazePool::Add(const StimulusPoints& stimulus) {
  constexpr double kRoundingRoom = 1e-12;  // A point on the edge between two cells belongs to the later one.
  const cv::Size size = stimulus.display_size;
  stimuli_.push_back({size, places_.size(), stimulus.points.size()});
  for (const auto& [pixel, observer] : stimulus.points) {
    places_.emplace_back((pixel.x + 0.5) / size.width + kRoundingRoom, (pixel.y + 0.5) / size.height + kRoundingRoom);
  }
}

size_t GazePool::MostCounted(cv::Size display_size) {
  constexpr size_t kForSmallPictures = 16'384;
  constexpr size_t kPixelsPerPoint = 4;
  return std::max(kForSmallPictures, static_cast<size_t>(display_size.width) * display_size.height / kPixelsPerPoint);
}

Map GazePool::CountOthers(size_t own, cv::Size grid) const {
  const Entry& entry = stimuli_[own];
  const size_t others = places_.size() - entry.points;
  if (others == 0) return {};
  const size_t taken = std::min(others, MostCounted(entry.display_size));
  // One point from each of `taken` equal stretches. Its place within the stretch moves on by the golden ratio, lest
  // the sample fall into step with the order of observers or fixations. All of this counts in 2^-32 of a point.
  constexpr auto kGoldenStep = static_cast<uint32_t>((std::numbers::phi - 1) * 0x1p32);
  constexpr auto kStimulusStep = static_cast<uint32_t>((std::numbers::sqrt2 - 1) * 0x1p32);
  const uint64_t stretch = (uint64_t{others} << 32) / taken;
  uint32_t phase = static_cast<uint32_t>(own) * kStimulusStep;
  Map counts = Map::zeros(grid);
  for (size_t i = 0; i < taken; ++i, phase += kGoldenStep) {
    const size_t other = (i * stretch + (stretch >> 16) * (phase >> 16)) >> 32;
    const cv::Point2d place = places_[other < entry.first_point ? other : other + entry.points];
    ++counts(std::clamp(static_cast<int>(place.y * grid.height), 0, grid.height - 1),
             std::clamp(static_cast<int>(place.x * grid.width), 0, grid.width - 1));
  }
  return counts;
}

}  // namespace fovea
