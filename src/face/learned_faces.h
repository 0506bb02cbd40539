#pragma once

#include "fovea/face/face.h"
#include "src/built_in/versions.h"
#include "src/nn/network.h"

namespace fovea {

// A fully convolutional network that predicts, every 8 pixels, whether a face is there, and its box and landmarks. The
// score is the probability that the box holds a face. models/learned-faces.md is its card.
class LearnedFaceDetector : public FaceDetector {
 public:
  // The weights have the inputs and outputs of training/faces/designs.py.
  explicit LearnedFaceDetector(nn::Weights weights, nn::Precision precision = nn::Precision::kInt8)
      : network_(std::move(weights)), precision_(precision) {}

  std::vector<Face> Detect(const cv::Mat3b& picture, const FaceSearch& search) const override;
  std::vector<Face> DetectInTiles(const TiledImage& tiles, const FaceSearch& search) const override;
  float smallest_face() const override { return 16; }
  // Above a half, since the score is calibrated on pictures that are richer in faces than most.
  float default_min_score() const override { return 0.8F; }

  const nn::Weights& weights() const { return network_.weights(); }

 private:
  struct Level;

  std::vector<Face> Candidates(const Level& level) const;
  // `finest` is the picture shrunk by `scale`, and `next` makes the level after it.
  std::vector<Face> Search(const Level& finest, int scale, const std::function<cv::Mat3b()>& next,
                           float min_score) const;

  nn::Network network_;
  nn::Precision precision_;
};

inline constexpr std::string_view kLearnedFacesName = "learned-faces";  // The default face model.

// With the built-in weights of a version, which must exist.
const LearnedFaceDetector& LearnedFaces(int version = NewestVersion(kLearnedFacesName));

}  // namespace fovea
