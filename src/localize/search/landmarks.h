// The blobs of a scene, and those around a remembered point. Both come in two lists, dark and bright.
#pragma once

#include "fovea/localize/memory.h"
#include "src/localize/search/blobs.h"

namespace fovea::localize {

// A scene is searched at sizes half an octave apart; level 0 is its own.
inline constexpr int kSceneLevels = 8;

// The blobs on one level of a scene.
struct BlobList {
  std::vector<SignatureBlock> signatures;
  std::vector<Pose> poses;  // In the gray view, turned as the signature is, with axes of one pixel of the level.
};
using BlobIndex = std::array<BlobList, 2>;

BlobIndex IndexBlobs(const Pyramid& pyramid, int level);

// The ways in which a point may appear again.
enum ViewSet { kUsualSizes, kOtherSizes, kSlanted, kViewSets };

// The blobs next to a point, as they appear in each view of a set.
struct LandmarkList {
  std::vector<Signature> signatures;
  std::vector<Pose> poses;  // In the remembered gray view, from the point.
};
using Landmarks = std::array<LandmarkList, 2>;

Landmarks FindLandmarks(const Appearance& appearance, ViewSet views);

}  // namespace fovea::localize
