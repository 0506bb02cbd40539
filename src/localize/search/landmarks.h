// The keypoints of a scene, and the landmarks of a remembered point, which are the keypoints around it. Both come in
// two lists: dark blobs and bright ones.
#pragma once

#include "fovea/localize/memory.h"
#include "src/localize/search/keypoints.h"

namespace fovea::localize {

// A scene is searched at sizes half an octave apart; level 0 is its own.
inline constexpr int kSceneLevels = 8;

// The keypoints on one level of a scene.
struct KeypointList {
  std::vector<DescriptorBlock> descriptors;
  std::vector<Pose> poses;  // In the gray view, rotated as the descriptor is, with axes of one pixel of the level.
};
using KeypointIndex = std::array<KeypointList, 2>;

KeypointIndex IndexKeypoints(const Pyramid& pyramid, int level);

// Sets of simulated views of a point, as in ASIFT.
enum ViewSet { kCommonSizes, kOtherSizes, kSlanted, kViewSets };

// The keypoints next to a point, as they appear in each view of a set.
struct LandmarkList {
  std::vector<Descriptor> descriptors;
  std::vector<Pose> poses;  // In the remembered gray view, relative to the point.
};
using Landmarks = std::array<LandmarkList, 2>;

Landmarks FindLandmarks(const Appearance& appearance, ViewSet views);

}  // namespace fovea::localize
