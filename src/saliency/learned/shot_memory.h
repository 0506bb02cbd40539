#pragma once

#include "fovea/frame/frame.h"
#include "fovea/frame/map.h"
#include "src/motion/local_motion.h"
#include "src/nn/network.h"

namespace fovea::saliency {

// The appearance network's output for one picture, for each cell of View::k88 that it was given.
struct Appearance {
  Map logits;  // The logarithm of the gaze density over the uniform one, without any centre bias.
  Map faces;   // This and the rest are chances, from 0 to 1.
  Map mouths;
  Map subjects;  // People, animals and vehicles.
};

Appearance ComputeAppearance(const Frame& frame, cv::Rect cells, const nn::Network& network, nn::Precision precision);

// What `learned` remembers of a shot: for each cell, exponential moving averages of its appearance and motion, which
// are warped along with the optical flow. A few stay in their place on the screen instead, as a subject does that the
// camera follows behind a tree. Their time constants are in seconds, so the frame rate does not matter. Immutable.
class ShotMemory {
 public:
  // The first version of `learned` knows nothing of subjects, and takes only the first of the cues.
  enum class Kind { kMotion, kMotionAndSubjects };
  static constexpr int kMotionCues = 16;

  ShotMemory() = default;

  // Starts on `cells` of View::k88, `shot_seconds` after the cut. `first` may be null.
  ShotMemory(Kind kind, const Appearance* first, cv::Rect cells, double shot_seconds);

  // The same on other cells, as when a subtitle appears in a black bar. New cells get the lowest logit.
  ShotMemory Within(cv::Rect cells) const;

  // The memory `seconds` later. `fresh` is the appearance of a keyframe, and null for other frames.
  ShotMemory After(double seconds, const LocalMotion& motion, const Appearance* fresh) const;

  double seconds() const { return seconds_; }  // Since it started.
  Map Logits() const;
  Map Faces() const;
  Map Mouths() const;
  Map Speeds() const;  // From 0 to 1, apart from the camera's motion, over the last half second.

  // The picture's size in cells, as the centre bias takes it. It follows a change of cells gradually.
  cv::Size2f extent() const { return extent_; }

  // The video network's input, padded with zeros to a multiple of its stride.
  cv::Mat Cues() const;

 private:
  using Cell = cv::Vec<float, 20>;

  Map Plane(int trace) const;

  Kind kind_ = Kind::kMotion;
  cv::Mat_<Cell> cells_;
  cv::Point corner_;
  cv::Size2f extent_;
  cv::Point2f pan_;  // Cells a second.
  double seconds_ = 0;
  double shot_seconds_ = 0;
};

}  // namespace fovea::saliency
