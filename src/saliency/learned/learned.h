// The model `learned`. models/learned.md is its card.
#pragma once

#include <memory>

#include "src/built_in/versions.h"
#include "src/nn/network.h"
#include "src/saliency/learned/shot_memory.h"
#include "src/saliency/models.h"

namespace fovea {

inline constexpr std::string_view kLearnedName = "learned";

// The video network's input for a frame, which is also what it is trained on.
struct GazeCues {
  cv::Rect inside;  // The cells of View::k88 that lie inside black bars.
  cv::Mat planes;   // Bytes for each of those cells, as src/saliency/learned/shot_memory.cc lists them.
};

// A large network computes the appearance of a few keyframes a second. Its output is warped along with the optical
// flow, and a small network weighs it against recent motion. Thread-safe, and must outlive the states that it makes.
class LearnedGaze {
 public:
  struct Options {
    nn::Precision precision = nn::Precision::kInt8;
    double keyframe_interval_seconds = 0.2;  // Between runs of the large network. A calm picture may double it.
  };

  // The weights have the inputs and outputs that training/gaze gives them.
  LearnedGaze(nn::Weights appearance, nn::Weights video, Options options)
      : appearance_(std::move(appearance)), video_(std::move(video)), options_(options) {}

  // With the built-in weights of a version, which must exist.
  static const LearnedGaze& BuiltIn(int version = NewestVersion(kLearnedName));

  // As SaliencyModel::follow.
  std::shared_ptr<const TemporalSaliencyState> Follow(const FrameWindow& window,
                                                      std::shared_ptr<const TemporalSaliencyState> before,
                                                      uint32_t dropped = 0) const;

  // `state` comes from Follow().
  static GazeCues CuesOf(const TemporalSaliencyState& state);

  const nn::Network& appearance() const { return appearance_; }
  const nn::Network& video() const { return video_; }
  const Options& options() const { return options_; }
  saliency::ShotMemory::Kind memory_kind() const;  // The one that the video network was trained on.

 private:
  nn::Network appearance_;
  nn::Network video_;
  Options options_;
};

// The model `local-motion`: the motion that `learned` remembers, with no network. As SaliencyModel::follow.
std::shared_ptr<const TemporalSaliencyState> FollowLocalMotion(const FrameWindow& window,
                                                               std::shared_ptr<const TemporalSaliencyState> before,
                                                               uint32_t dropped);

}  // namespace fovea
