// The model `learned`. models/learned.md is its card.
#pragma once

#include <memory>

#include "src/nn/network.h"
#include "src/saliency/models.h"

namespace fovea {

// What the video network is given for a frame, and so what it is trained on.
struct GazeCues {
  cv::Rect inside;  // The cells of View::k88 that lie inside black bars.
  cv::Mat planes;   // Bytes for each of those cells, as src/saliency/learned/shot_memory.cc lists them.
};

// A large network reads the appearance of a few frames a second. Its answer is carried along with the motion, and a
// small network weighs it against what has moved lately. Thread-safe, and must outlive its moments.
class LearnedGaze {
 public:
  struct Options {
    nn::Precision precision = nn::Precision::kInt8;
    double seconds_between_looks = 0.2;  // Of the large network.
  };

  // The weights have the inputs and outputs that training/gaze gives them.
  LearnedGaze(nn::Weights appearance, nn::Weights video, Options options)
      : appearance_(std::move(appearance)), video_(std::move(video)), options_(options) {}

  static const LearnedGaze& BuiltIn();

  // As SaliencyModel::follow.
  std::shared_ptr<const TemporalSaliencyState> Follow(const FrameWindow& window,
                                                      std::shared_ptr<const TemporalSaliencyState> before,
                                                      uint32_t dropped = 0) const;

  // Of a moment from Follow().
  static GazeCues CuesOf(const TemporalSaliencyState& moment);

  const nn::Network& appearance() const { return appearance_; }
  const nn::Network& video() const { return video_; }
  const Options& options() const { return options_; }

 private:
  nn::Network appearance_;
  nn::Network video_;
  Options options_;
};

// The model `local-motion`: what that memory holds of motion, with no network. As SaliencyModel::follow.
std::shared_ptr<const TemporalSaliencyState> FollowLocalMotion(const FrameWindow& window,
                                                               std::shared_ptr<const TemporalSaliencyState> before,
                                                               uint32_t dropped);

}  // namespace fovea
