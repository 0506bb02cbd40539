// The layers of the rank-order network. Each takes a list of spikes in order of time, and gives another. A spike adds
// its weight, times the neuron's sensitivity, to each neuron that it reaches, and lowers that sensitivity. Silent cells
// cost nothing.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "src/face/rank_order.h"

namespace fovea::rank_order {

struct Spike {
  uint16_t x, y;
  uint8_t map;
  uint8_t latency;
};
using Spikes = std::vector<Spike>;

// In neurons: the mean of the distance between the eyes and of that from their middle to the mouth.
inline constexpr float kFaceSpan = 11;
float SpanOf(const Face& face);

std::array<cv::Point2f, RankOrderModel::kFeatures> FeaturesOf(const Face& face);

// The picture at the size that the network is to see, without aliasing.
cv::Mat1b AtScale(const cv::Mat1b& picture, cv::Point2f scale);

// ON cells are map 0 and OFF cells map 1. The greater a cell's contrast, the earlier it fires.
Spikes FireRetina(const cv::Mat1b& picture, int last_latency);

// What is left of a neuron's sensitivity after each spike that it receives.
inline constexpr double kOrientationModulation = 0.95;
inline constexpr double kFeatureModulation = 0.99;

inline constexpr double kOrientationThreshold = 0.33;

// The weight of an ON cell at `offset` from a neuron, within 3x3; an OFF cell's is the opposite. The neuron prefers an
// edge whose bright side lies `orientation` eighths of a turn clockwise from the right.
double OrientationWeight(int orientation, cv::Point offset);

// The first of the eight neurons at a position to reach the threshold fires, and inhibits all eight.
Spikes FireOrientations(std::span<const Spike> retina, cv::Size size);

// The model's weights, laid out for propagating one spike at a time.
class FeatureSynapses {
 public:
  static constexpr int kRowLanes = 16;

  explicit FeatureSynapses(const RankOrderModel& model);

  // The potentials of the feature maps once these spikes have arrived.
  std::array<cv::Mat1s, RankOrderModel::kFeatures> Integrate(std::span<const Spike> orientations, cv::Size size) const;

 private:
  std::vector<int16_t> weights_;  // By orientation, row, feature and lane.
};

struct FeatureSpike {
  cv::Point at;
  int feature;
  float strength;    // The threshold at the moment of firing. It is about 1 for a clear feature.
  cv::Point2f peak;  // To a fraction of a neuron.
};

// Once the wave has stopped, the feature neurons' threshold falls, so those that were excited most fire first. Each
// inhibits its eight neighbours.
std::vector<FeatureSpike> FireFeatures(const std::array<cv::Mat1s, RankOrderModel::kFeatures>& potentials);

struct FaceSpike {
  cv::Point at;
  Face face;  // In neurons.
};

// A face's neuron is connected to each feature map by a Gaussian around that feature's mean position. It fires only
// when all three have spiked there, and its potential gives the score. In the order of firing.
std::vector<FaceSpike> FireFaces(const std::vector<FeatureSpike>& spikes, const RankOrderModel& model, cv::Size size);

}  // namespace fovea::rank_order
