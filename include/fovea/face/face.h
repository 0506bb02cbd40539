// Faces, and what finds them in one picture.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <opencv2/core/mat.hpp>

namespace fovea {

class TiledImage;

// In pixels. A box counts from the picture's top-left corner, so {0, 0, width, height} is the whole picture, and it may
// cross the picture's edge. Points count from the centre of the top-left pixel. Left is left in the picture, once the
// face is turned upright.
struct Face {
  cv::Rect2f box;   // From brow to chin, and from cheek to cheek.
  float score = 0;  // 0 to 1.
  cv::Point2f left_eye, right_eye, mouth;
};

struct TrackedFace {
  uint32_t id;  // From 1. It is never given to another face of the stream.
  Face face;
  // How likely it is that the face talks, from 0 to 1: by its lips, and by the frames' sound if they have any. Nothing
  // for a still.
  std::optional<float> talking;
};

// When the neurons of one map fired: 255 for the first, 1 for the last, and 0 for those that stayed silent.
struct FiringMap {
  std::string name;
  cv::Mat1b times;
};

struct FaceSearch {
  float min_score = 0;      // Even at 0, a detector leaves out its very weakest candidates.
  float smallest_face = 0;  // A width in pixels. Narrower faces need not be found, which saves time.
};

// Immutable and thread-safe.
class FaceDetector {
 public:
  virtual ~FaceDetector() = default;

  // The faces of a BGR picture of any size, in its pixels, best first, one box for each. Apart from smaller copies of
  // the picture, its memory does not grow with the picture's size.
  virtual std::vector<Face> Detect(const cv::Mat3b& picture, const FaceSearch& search) const = 0;
  virtual std::vector<Face> DetectInTiles(const TiledImage& tiles, const FaceSearch& search) const;

  // The width in pixels of the smallest face that it can find.
  virtual float smallest_face() const = 0;
  virtual float default_min_score() const = 0;
};

// The same face in a copy of its picture that is resized by `scale` and then has its top-left corner at `corner`.
Face MoveFace(const Face& face, cv::Point2f scale, cv::Point2f corner = {});

// The intersection over the union.
float BoxOverlap(const cv::Rect2f& a, const cv::Rect2f& b);

struct Suppression {
  float max_overlap = 0.3F;  // As BoxOverlap gives it.
  float max_inside = 0.7F;   // The share of the smaller box that lies in the larger.
};

// Non-maximum suppression: the faces, best first, without those that overlap a better one that is kept. Of equal scores
// the earlier comes first. Each face is compared with its neighbours only, so the time is linear in a crowd's size.
std::vector<Face> SuppressOverlaps(std::vector<Face> faces, const Suppression& limits = {});

}  // namespace fovea
