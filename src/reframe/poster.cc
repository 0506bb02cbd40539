#include "src/reframe/poster.h"

#include <algorithm>
#include <cmath>

#include <opencv2/core.hpp>

namespace fovea {
namespace {

// A gradual change ends a little later than is seen, and begins a little earlier.
constexpr double kNearChangeSeconds = 0.4;

float AppealOf(const CropScene& scene) {
  float face = 0;
  for (const SceneFace& one : scene.faces) {
    const float size = std::min(one.box.height / (0.15F * static_cast<float>(scene.display_size.height)), 1.0F);
    face = std::max(face, size * one.score * (1 - std::abs(one.facing) / 2));
  }
  return scene.blank() ? 0 : std::min(static_cast<float>(scene.contrast) / 160, 1.0F) * (0.7F + 0.3F * face);
}

}  // namespace

void PosterPicker::Add(const CropScene& scene) {
  constexpr size_t kMaxCandidates = 512;
  if (frames_ == 0 || scene.follows_cut || scene.in_transition || scene.blank()) last_change_ = scene.seconds;
  if (scene.follows_cut || scene.in_transition || scene.blank()) {
    const double began = scene.seconds - scene.change_seconds - kNearChangeSeconds;
    for (auto one = candidates_.rbegin(); one != candidates_.rend() && one->seconds >= began; ++one)
      one->is_near_change = true;
  }
  const auto keep = [&](const Candidate& candidate, std::vector<Candidate>& kept) {
    const auto merit = [](const Candidate& one) { return std::pair(!one.is_near_change, one.sharpness * one.appeal); };
    if (kept.empty() || kept.back().frame / stride_ != candidate.frame / stride_) return kept.push_back(candidate);
    if (merit(candidate) > merit(kept.back())) kept.back() = candidate;
  };
  keep({frames_++, scene.seconds, scene.sharpness, AppealOf(scene), scene.colors,
        scene.seconds - last_change_ < kNearChangeSeconds},
       candidates_);
  if (candidates_.size() < kMaxCandidates) return;
  stride_ *= 2;
  for (const Candidate& candidate : std::exchange(candidates_, {})) keep(candidate, candidates_);
}

int PosterPicker::Pick(const EditPlan& plan) const {
  constexpr double kAlike = 6 * 10;  // The norm of a difference of 10 in each of the colours' numbers.
  const auto merit = [&](const Candidate& candidate) {
    // Sharpness is judged among the frames that look alike, since some scenes have more detail than others.
    double alike = 0, their_sharpness = 1e-9;
    for (const Candidate& other : candidates_) {
      const double likeness = std::exp(-std::pow(cv::norm(candidate.colors, other.colors) / kAlike, 2));
      alike += likeness;
      their_sharpness += likeness * other.sharpness;
    }
    const double sharpness = std::min(candidate.sharpness * alike / their_sharpness, 1.3);
    const double framed = 1 + plan.SegmentAt(candidate.frame).confidence;
    return std::pair(!candidate.is_near_change, std::sqrt(alike) * std::pow(sharpness, 3) * candidate.appeal * framed);
  };
  std::vector<std::pair<bool, double>> merits(candidates_.size());
  std::ranges::transform(candidates_, merits.begin(), merit);
  return candidates_[std::ranges::max_element(merits) - merits.begin()].frame;
}

}  // namespace fovea
