#pragma once

#include <span>

#include "src/localize/search/landmarks.h"

namespace fovea::localize {

// Where a point would be if one of its landmarks and a keypoint of the scene were the same thing.
struct Candidate {
  Pose pose;         // From offsets in the remembered gray view to pixels of the scene.
  float scale;       // The size of the landmark's pixels in the remembered view.
  float tolerance;   // The tolerance of its centre, in pixels of the scene.
  float similarity;  // The cosine between the two descriptors.
  float votes = 0;   // Its own, and those of the candidates that agree with it.

  // Whether an alignment would converge to the same pose from both.
  bool AgreesWith(const Pose& other) const {
    constexpr float kWarpShare = 0.5F;  // By which the axes may differ.
    const cv::Point2f offset = other.centre - pose.centre;
    if (offset.dot(offset) > tolerance * tolerance) return false;
    const cv::Matx22f difference = other.axes - pose.axes;
    return difference.dot(difference) < kWarpShare * kWarpShare * pose.axes.dot(pose.axes);
  }
};

// Adds a candidate for each landmark: the keypoint with the nearest descriptor, on any of the levels.
void Propose(const Landmarks& landmarks, std::span<const KeypointIndex* const> levels,
             std::vector<Candidate>& candidates);

// Counts the votes and puts the most promising first.
void Rank(std::vector<Candidate>& candidates);

}  // namespace fovea::localize
