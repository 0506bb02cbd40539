// Blobs are the places where a search compares responses: they can be found again in another picture, and there are
// a hundred times fewer of them than pixels.
#pragma once

#include <vector>

#include "src/localize/sampling.h"

namespace fovea::localize {

// How far a blob's signature reaches, in pixels.
inline constexpr int kBlobReach = 10;

struct Blob {
  cv::Point2f centre;
  float strength;
  bool bright;
};

// The image at the one scale at which blobs are found and described.
cv::Mat1f SmoothForBlobs(const cv::Mat1f& image);

// The peaks of the Hessian's determinant within `area`.
std::vector<Blob> FindBlobs(const cv::Mat1f& smooth, cv::Rect area);

struct Description {
  Signature signature;    // The same for any turn, brightness and contrast.
  cv::Point2f direction;  // The unit vector to which the filters were steered.
};

// The responses of Gaussian derivatives up to the seventh order, steered to the direction of the first.
Description Describe(const cv::Mat1f& smooth, cv::Point2f centre);

}  // namespace fovea::localize
