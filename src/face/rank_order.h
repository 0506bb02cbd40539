// The spiking network of VanRullen, Gautrais, Delorme and Thorpe (1998). docs/faces.md describes its layers.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/face/face.h"

namespace fovea {

// What training learns. Lengths are in neurons, of which the eyes are about 11 apart.
struct RankOrderModel {
  static constexpr int kFeatures = 3;  // The left eye, the right eye and the mouth.
  static constexpr int kOrientations = 8;
  static constexpr int kFieldSide = 15;
  static constexpr int kWeights = kOrientations * kFieldSide * kFieldSide;
  static constexpr int kUnitPotential = 8192;  // About what a clear eye or mouth gives its neuron.

  struct Feature {
    cv::Point2f offset;            // From the face's neuron.
    std::vector<int16_t> weights;  // By orientation, row and column of the receptive field.
  };
  std::array<Feature, kFeatures> features;
  cv::Rect2f box;  // From the centre of the face's neuron.

  absl::Status Validate() const;
};

class RankOrderDetector : public FaceDetector {
 public:
  // The ON and OFF cells fire at times from 0 to 255. The wave is stopped after `last_latency`.
  static constexpr int kDefaultLastLatency = 170;

  // The model must be valid.
  explicit RankOrderDetector(const RankOrderModel& model, int last_latency = kDefaultLastLatency);

  std::vector<Face> Detect(const cv::Mat3b& picture, const FaceSearch& search) const override;
  float smallest_face() const override;
  float default_min_score() const override { return 0.5F; }

  // The network's input, and then all of its maps, layer by layer: around `face` and at its scale or, if that is null,
  // for a small copy of the whole picture.
  std::vector<FiringMap> Explain(const cv::Mat3b& picture, const Face* face) const;

 private:
  struct Network;
  std::shared_ptr<const Network> network_;
};

// Averages the patterns of firing around eyes and mouths, in one pass.
class RankOrderTrainer {
 public:
  // Adds the face and its mirror image. InvalidArgument, and nothing is added, if it is no upright face on the picture
  // or is too small to learn from.
  absl::Status Add(const cv::Mat1b& picture, const Face& face);
  void Merge(const RankOrderTrainer& other);

  int64_t faces() const { return faces_; }

  // FailedPrecondition if there was no face, or nothing to see around the features.
  absl::StatusOr<RankOrderModel> Finish() const;

 private:
  void AddView(const cv::Mat1b& view, const Face& face);

  int64_t faces_ = 0;
  // Sums over all views. A pattern is laid out as the weights are.
  std::array<std::vector<double>, RankOrderModel::kFeatures> patterns_;
  std::array<cv::Point2d, RankOrderModel::kFeatures> offsets_;
  cv::Vec4d box_;
};

}  // namespace fovea
