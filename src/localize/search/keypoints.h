// Keypoints and their descriptors. A search compares responses only at blobs: they are repeatable in another picture,
// and there are a hundred times fewer of them than pixels.
#pragma once

#include <vector>

#include "src/localize/sampling.h"

namespace fovea::localize {

// The radius that a descriptor covers, in pixels.
inline constexpr int kDescriptorRadius = 10;

struct Keypoint {
  cv::Point2f centre;
  float strength;
  bool bright;
};

// The image at the one scale at which blobs are found and described.
cv::Mat1f SmoothForKeypoints(const cv::Mat1f& image);

// The peaks of the Hessian's determinant within `area`.
std::vector<Keypoint> DetectKeypoints(const cv::Mat1f& smooth, cv::Rect area);

struct OrientedDescriptor {
  Descriptor descriptor;  // Invariant to rotation, brightness and contrast.
  cv::Point2f direction;  // The unit vector to which the filters were steered.
};

// The responses of Gaussian derivatives up to the seventh order, steered to the direction of the first.
OrientedDescriptor Describe(const cv::Mat1f& smooth, cv::Point2f centre);

}  // namespace fovea::localize
