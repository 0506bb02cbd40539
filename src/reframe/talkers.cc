#include <algorithm>

#include "src/reframe/crop_score.h"

namespace fovea {
namespace {

constexpr float kAroundFace = 0.1F;  // Of its box. Looks that land there are meant for it.

void FavourAlongAxis(std::span<const Talker> talkers, float cv::Rect2f::* start, float cv::Rect2f::* length,
                     int picture_pixels, std::vector<float>& running) {
  constexpr float kMinGaze = 1e-4F;
  struct Part {
    float from, to, gain;
  };
  const auto picture = static_cast<float>(picture_pixels);
  std::vector<Part> parts;
  float before = 0, after = 0, nobody_talks = 1;
  for (const Talker& talker : talkers) nobody_talks *= 1 - talker.talking;
  for (const auto& [face, talking] : talkers) {
    const float from = (face.*start - kAroundFace * face.*length) / picture;
    const float to = from + (1 + 2 * kAroundFace) * face.*length / picture;
    const float gaze = std::max(reframe::GazeBetween(running, from, to), kMinGaze);
    parts.push_back({from, to, talking + nobody_talks});
    before += gaze;
    after += gaze * parts.back().gain;
  }
  const auto cells = static_cast<float>(running.size() - 1);
  std::vector<float> shared(running.size(), 0.0F);
  for (size_t cell = 0; cell + 1 < running.size(); ++cell) {
    const auto edge = static_cast<float>(cell);
    float covered = 0, more = 0;
    for (const Part& part : parts) {
      const float cover = std::max(std::min(part.to * cells, edge + 1) - std::max(part.from * cells, edge), 0.0F);
      covered += cover;
      more += cover * (part.gain * before / after - 1);
    }
    shared[cell + 1] = shared[cell] + (running[cell + 1] - running[cell]) * (1 + more / std::max(covered, 1.0F));
  }
  std::ranges::transform(shared, running.begin(), [total = shared.back()](float sum) { return sum / total; });
}

}  // namespace

void FavourTalkers(std::span<const Talker> talkers, CropScene& scene) {
  if (scene.blank() || talkers.size() < 2) return;
  FavourAlongAxis(talkers, &cv::Rect2f::x, &cv::Rect2f::width, scene.display_size.width, scene.gaze_across);
  FavourAlongAxis(talkers, &cv::Rect2f::y, &cv::Rect2f::height, scene.display_size.height, scene.gaze_down);
}

}  // namespace fovea
