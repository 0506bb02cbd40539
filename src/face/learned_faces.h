#pragma once

#include <optional>
#include <span>

#include "fovea/face/face.h"
#include "src/built_in/versions.h"
#include "src/nn/network.h"

namespace fovea {

class CloseUp;
struct PyramidLevel;

// A fully convolutional network that predicts, every 8 pixels, whether a face is there, and its box and landmarks. The
// score is the probability that the box holds a face. Turned faces and large ones get a second look, upright and
// at the size that the network knows best. models/learned-faces.md is its card.
class LearnedFaceDetector : public FaceDetector {
 public:
  // The weights have the inputs and outputs of training/faces/designs.py.
  explicit LearnedFaceDetector(nn::Weights weights, nn::Precision precision = nn::Precision::kInt8)
      : network_(std::move(weights)), precision_(precision) {}

  std::vector<Face> Detect(const cv::Mat3b& picture, const FaceSearch& search) const override;
  std::vector<Face> DetectInTiles(const TiledImage& tiles, const FaceSearch& search) const override;
  float smallest_face() const override { return 16; }
  // Above a half, since the score is calibrated on pictures that are richer in faces than most. Both versions
  // then report about as many false faces on held-out pictures.
  float default_min_score() const override { return looks_twice() ? 0.85F : 0.8F; }

  const nn::Weights& weights() const { return network_.weights(); }

 private:
  struct Candidates;

  bool looks_twice() const;
  Candidates Scan(const PyramidLevel& level) const;
  // `next` makes the level after the finest.
  std::vector<Face> Search(const PyramidLevel& finest, const std::function<cv::Mat3b()>& next, float min_score) const;
  std::vector<Face> Review(std::span<const PyramidLevel> levels, const Candidates& candidates, float min_score) const;
  // The face in a close-up of the box. One that is still tilted there gets another, along its own axis.
  std::optional<Face> LookClosely(const cv::Rect2f& box, cv::Point2f down, std::span<const PyramidLevel> levels) const;
  std::optional<Face> FaceIn(const CloseUp& close_up, std::span<const PyramidLevel> levels) const;

  nn::Network network_;
  nn::Precision precision_;
};

inline constexpr std::string_view kLearnedFacesName = "learned-faces";  // The default face model.

// With the built-in weights of a version, which must exist.
const LearnedFaceDetector& LearnedFaces(int version = NewestVersion(kLearnedFacesName));

}  // namespace fovea
