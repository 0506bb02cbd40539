#include <algorithm>
#include <cmath>

#include "src/face/spiking/layers.h"
#include "src/frame/parabola.h"

namespace fovea::rank_order {
namespace {

constexpr float kMinFeatureStrength = 0.4F;
constexpr float kFaceModulation = 0.1F;  // For each feature map apart, so that none can stand in for another.
constexpr float kFaceSigma = 4.5F;
constexpr int kFaceReach = 3;
constexpr float kFaceThreshold = 0.5F;

// The potential that scores 0.5, and the step that changes the odds by a factor of e.
constexpr float kEvenPotential = 0.725F;
constexpr float kPotentialPerLogit = 0.05F;

bool FiresBeforeNeighbours(const cv::Mat1s& potentials, cv::Point at) {
  for (int y = std::max(at.y - 1, 0); y <= std::min(at.y + 1, potentials.rows - 1); ++y) {
    for (int x = std::max(at.x - 1, 0); x <= std::min(at.x + 1, potentials.cols - 1); ++x) {
      if (potentials(y, x) > potentials(at)) return false;
    }
  }
  return true;
}

// The vertex of the parabola through a peak and its two neighbours along `step`.
float PeakShift(const cv::Mat1s& potentials, cv::Point at, cv::Point step) {
  const cv::Rect map({}, potentials.size());
  if (!map.contains(at - step) || !map.contains(at + step)) return 0;
  return ParabolaPeak(potentials(at - step), potentials(at), potentials(at + step));
}

struct FaceNeuron {
  cv::Point at;
  float potential = 0;
  std::array<float, RankOrderModel::kFeatures> sensitivities = {1, 1, 1};
  std::array<const FeatureSpike*, RankOrderModel::kFeatures> first{};
  bool fired = false;

  // True if this makes it fire.
  bool Receive(const FeatureSpike& spike, float weight) {
    potential += sensitivities[spike.feature] * weight * spike.strength / RankOrderModel::kFeatures;
    sensitivities[spike.feature] *= kFaceModulation;
    if (first[spike.feature] == nullptr) first[spike.feature] = &spike;
    if (fired || potential < kFaceThreshold || std::ranges::count(first, nullptr) > 0) return false;
    return fired = true;
  }

  Face Read(const cv::Rect2f& box) const {
    return {.box = box + cv::Point2f(at) + cv::Point2f(0.5F, 0.5F),
            .score = 1 / (1 + std::exp((kEvenPotential - potential) / kPotentialPerLogit)),
            .left_eye = first[0]->peak,
            .right_eye = first[1]->peak,
            .mouth = first[2]->peak};
  }
};

const std::vector<std::pair<cv::Point, float>>& GaussianSynapses() {
  static const auto synapses = [] {
    std::vector<std::pair<cv::Point, float>> list;
    for (cv::Point to(0, -kFaceReach); to.y <= kFaceReach; ++to.y) {
      for (to.x = -kFaceReach; to.x <= kFaceReach; ++to.x) {
        if (to.dot(to) > kFaceReach * kFaceReach + 1) continue;
        list.emplace_back(to, std::exp(static_cast<float>(-to.dot(to)) / (2 * kFaceSigma * kFaceSigma)));
      }
    }
    return list;
  }();
  return synapses;
}

}  // namespace

std::vector<FeatureSpike> FireFeatures(const std::array<cv::Mat1s, RankOrderModel::kFeatures>& potentials) {
  constexpr int kLeast = static_cast<int>(kMinFeatureStrength * RankOrderModel::kUnitPotential);
  std::vector<FeatureSpike> spikes;
  for (int feature = 0; feature < RankOrderModel::kFeatures; ++feature) {
    const cv::Mat1s& map = potentials[feature];
    for (int y = 0; y < map.rows; ++y) {
      const int16_t* row = map[y];
      for (int x = 0, width = map.cols; x < width; ++x) {
        if (row[x] < kLeast || !FiresBeforeNeighbours(map, {x, y})) continue;
        const cv::Point at(x, y);
        spikes.push_back({at, feature, static_cast<float>(row[x]) / RankOrderModel::kUnitPotential,
                          cv::Point2f(at) + cv::Point2f(PeakShift(map, at, {1, 0}), PeakShift(map, at, {0, 1}))});
      }
    }
  }
  std::ranges::stable_sort(spikes, std::greater(), &FeatureSpike::strength);
  return spikes;
}

std::vector<FaceSpike> FireFaces(const std::vector<FeatureSpike>& spikes, const RankOrderModel& model, cv::Size size) {
  // Only neurons that a spike reaches are made.
  cv::Mat1i indices(size, -1);
  std::vector<FaceNeuron> neurons;
  std::vector<int> fired;
  for (const FeatureSpike& spike : spikes) {
    const cv::Point middle = spike.at - cv::Point(model.features[spike.feature].offset);
    for (const auto& [step, weight] : GaussianSynapses()) {
      const cv::Point at = middle + step;
      if (!cv::Rect({}, size).contains(at)) continue;
      int& index = indices(at);
      if (index < 0) {
        if (spike.strength < kFaceThreshold) continue;  // Later spikes are weaker still, so it could hardly fire.
        index = static_cast<int>(neurons.size());
        neurons.push_back({at});
      }
      if (neurons[index].Receive(spike, weight)) fired.push_back(index);
    }
  }
  std::vector<FaceSpike> faces;
  for (const int index : fired) faces.push_back({neurons[index].at, neurons[index].Read(model.box)});
  return faces;
}

}  // namespace fovea::rank_order
