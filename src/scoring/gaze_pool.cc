#include "src/scoring/gaze_pool.h"

#include <algorithm>
#include <cmath>

namespace fovea {

GazePool::GazePool(std::span<const StimulusPoints> stimuli) {
  for (const StimulusPoints& stimulus : stimuli) Add(stimulus);
}

void GazePool::Add(const StimulusPoints& stimulus) {
  // Rounded up, since a point on the edge between two cells belongs to the later one.
  const auto fraction = [](float pixel, int side) {
    return static_cast<uint32_t>(std::clamp(std::ceil((pixel + 0.5) / side * 0x1p32), 0.0, 0x1p32 - 1));
  };
  const cv::Size size = stimulus.display_size;
  for (const auto& [pixel, observer] : stimulus.points) {
    places_.push_back(
        {fraction(pixel.x, size.width), fraction(pixel.y, size.height), static_cast<uint32_t>(stimuli())});
    std::swap(places_.back(), places_[random_() % places_.size()]);
  }
  stimuli_.push_back({size, stimulus.points.size()});
}

size_t GazePool::MaxNegatives(cv::Size display_size) {
  constexpr size_t kForSmallPictures = 16'384;
  constexpr size_t kPixelsPerPoint = 4;
  return std::max(kForSmallPictures, static_cast<size_t>(display_size.width) * display_size.height / kPixelsPerPoint);
}

Map GazePool::CountOthers(size_t own, cv::Size grid) const {
  const Entry& entry = stimuli_[own];
  const size_t others = places_.size() - entry.points;
  if (others == 0) return {};
  const auto cell = [](uint64_t fraction, int cells) { return static_cast<int>(fraction * cells >> 32); };
  Map counts = Map::zeros(grid);
  size_t next = own * places_.size() / stimuli_.size();
  for (size_t wanted = std::min(others, MaxNegatives(entry.display_size)); wanted > 0;) {
    const Place& place = places_[next];
    if (++next == places_.size()) next = 0;
    if (place.stimulus == own) continue;
    ++counts(cell(place.y, grid.height), cell(place.x, grid.width));
    --wanted;
  }
  return counts;
}

}  // namespace fovea
