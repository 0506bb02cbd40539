#pragma once

#include <span>

#include "src/localize/search/landmarks.h"

namespace fovea::localize {

// Where a point would be if one of its landmarks and a blob of the scene were the same thing.
struct Candidate {
  Pose pose;        // Takes steps from the point, in the remembered gray view, to the scene's.
  float step;       // The size of the landmark's pixels in the remembered view.
  float reach;      // How far from its centre the truth may lie, in the scene.
  float likeness;   // The cosine between the two signatures.
  float votes = 0;  // Its own, and those of the candidates that agree with it.

  // Whether both would lead an alignment to the same place.
  bool AgreesWith(const Pose& other) const {
    constexpr float kWarpShare = 0.5F;  // By which the axes may differ.
    const cv::Point2f offset = other.centre - pose.centre;
    if (offset.dot(offset) > reach * reach) return false;
    const cv::Matx22f difference = other.axes - pose.axes;
    return difference.dot(difference) < kWarpShare * kWarpShare * pose.axes.dot(pose.axes);
  }
};

// Adds a candidate for each landmark: the blob most like it, on any of the levels.
void Propose(const Landmarks& landmarks, std::span<const BlobIndex* const> levels, std::vector<Candidate>& candidates);

// Counts the votes and puts the most promising first.
void Rank(std::vector<Candidate>& candidates);

}  // namespace fovea::localize
