#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "src/face/spiking/layers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/face/spiking/propagation.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::rank_order::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Sensitivities have 15 fractional bits. Whole numbers give the same spikes on every instruction set.
constexpr int kFull = 32767;
constexpr int kOrientations = RankOrderModel::kOrientations;
constexpr int kFeatures = RankOrderModel::kFeatures;
constexpr int kSide = RankOrderModel::kFieldSide;
constexpr int kLanes = FeatureSynapses::kRowLanes;

// `weights` go by sign, place and orientation. The maps have a border of one neuron that never fires.
Spikes SpreadToOrientations(std::span<const Spike> retina, cv::Size size, const int16_t* weights) {
  const hn::CappedTag<int16_t, kOrientations> d;
  const auto threshold = hn::Set(d, static_cast<int16_t>(kOrientationThreshold * RankOrderModel::kUnitPotential));
  constexpr int kKept = static_cast<int>(kOrientationModulation * kFull);
  const size_t stride = size.width + 2;
  std::vector<int16_t> sensitivities(stride * (size.height + 2));
  for (int y = 1; y <= size.height; ++y) std::fill_n(&sensitivities[y * stride + 1], size.width, kFull);
  std::vector<int16_t> potentials(sensitivities.size() * kOrientations);

  Spikes fired;
  fired.reserve(retina.size());
  for (const Spike spike : retina) {
    const size_t corner = spike.y * stride + spike.x;
    unsigned excited = 0;
#pragma GCC unroll 9
    for (int place = 0; place < 9; ++place) {
      const size_t neuron = corner + place / 3 * stride + place % 3;
      const auto sensitivity = hn::Set(d, sensitivities[neuron]);
      sensitivities[neuron] = static_cast<int16_t>(sensitivities[neuron] * kKept >> 15);
      for (size_t lane = 0; lane < kOrientations; lane += hn::Lanes(d)) {
        int16_t* at = &potentials[neuron * kOrientations + lane];
        const auto weight = hn::LoadU(d, weights + (spike.map * 9 + place) * kOrientations + lane);
        const auto potential = hn::Add(hn::LoadU(d, at), hn::MulFixedPoint15(weight, sensitivity));
        hn::StoreU(potential, d, at);
        excited |= static_cast<unsigned>(!hn::AllFalse(d, hn::Gt(potential, threshold))) << place;
      }
    }
    for (; excited != 0; excited &= excited - 1) {
      const int place = std::countr_zero(excited);
      const size_t neuron = corner + place / 3 * stride + place % 3;
      int16_t* at = &potentials[neuron * kOrientations];
      int winner = 0;  // The potential, with the orientation in its low bits.
      for (int map = 0; map < kOrientations; ++map) winner = std::max(winner, at[map] * kOrientations + map);
      fired.push_back({static_cast<uint16_t>(spike.x + place % 3 - 1), static_cast<uint16_t>(spike.y + place / 3 - 1),
                       static_cast<uint8_t>(winner % kOrientations), spike.latency});
      std::fill_n(at, kOrientations, 0);
      sensitivities[neuron] = 0;
    }
  }
  return fired;
}

// A row of `state` holds that row's sensitivities, which the features share, and then the potentials of each.
void SpreadToFeatures(std::span<const Spike> spikes, const int16_t* weights, int16_t* state, size_t stride) {
  const hn::CappedTag<int16_t, kLanes> d;
  std::array<int16_t, kLanes> losses{};  // The last lane lies outside the receptive field.
  std::fill_n(losses.begin(), kSide, static_cast<int16_t>((1 - kFeatureModulation) * kFull));
  for (const Spike spike : spikes) {
    for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
      const auto loss = hn::LoadU(d, &losses[lane]);
      const int16_t* weight = weights + spike.map * kSide * kFeatures * kLanes + lane;
      int16_t* at = state + spike.y * stride * (1 + kFeatures) + spike.x + lane;
      for (int row = 0; row < kSide; ++row) {
        const auto sensitivity = hn::LoadU(d, at);
        hn::StoreU(hn::Sub(sensitivity, hn::MulFixedPoint15(sensitivity, loss)), d, at);
        at += stride;
#pragma GCC unroll 3
        for (int feature = 0; feature < kFeatures; ++feature, at += stride, weight += kLanes) {
          const auto input = hn::MulFixedPoint15(hn::LoadU(d, weight), sensitivity);
          hn::StoreU(hn::SaturatedAdd(hn::LoadU(d, at), input), d, at);
        }
      }
    }
  }
}

}  // namespace fovea::rank_order::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::rank_order {

HWY_EXPORT(SpreadToOrientations);
HWY_EXPORT(SpreadToFeatures);

double OrientationWeight(int orientation, cv::Point offset) {
  const double angle = orientation * std::numbers::pi / 4;
  const double slope = (offset.x * std::cos(angle) + offset.y * std::sin(angle)) * std::exp(-offset.dot(offset) / 2.0);
  const double total = 2 * std::exp(-0.5) + 4 * std::exp(-1.0);  // Of the absolute weights for an upright edge.
  return slope / total;
}

Spikes FireOrientations(std::span<const Spike> retina, cv::Size size) {
  static const std::vector<int16_t> weights = [] {
    std::vector<int16_t> table;
    for (const int unit : {RankOrderModel::kUnitPotential, -RankOrderModel::kUnitPotential}) {
      for (int place = 0; place < 9; ++place) {
        for (int map = 0; map < RankOrderModel::kOrientations; ++map)
          table.push_back(cv::saturate_cast<int16_t>(unit * OrientationWeight(map, {1 - place % 3, 1 - place / 3})));
      }
    }
    return table;
  }();
  return HWY_DYNAMIC_DISPATCH(SpreadToOrientations)(retina, size, weights.data());
}

FeatureSynapses::FeatureSynapses(const RankOrderModel& model) {
  constexpr int kSide = RankOrderModel::kFieldSide;
  // Seen from the spike, a receptive field is rotated by 180 degrees.
  for (int map = 0; map < RankOrderModel::kOrientations; ++map) {
    for (int row = kSide - 1; row >= 0; --row) {
      for (const RankOrderModel::Feature& feature : model.features) {
        const auto first = feature.weights.begin() + (map * kSide + row) * kSide;
        std::reverse_copy(first, first + kSide, std::back_inserter(weights_));
        weights_.insert(weights_.end(), kRowLanes - kSide, 0);
      }
    }
  }
}

std::array<cv::Mat1s, RankOrderModel::kFeatures> FeatureSynapses::Integrate(std::span<const Spike> orientations,
                                                                            cv::Size size) const {
  constexpr int kReach = RankOrderModel::kFieldSide / 2;
  const int stride = size.width + kRowLanes;
  cv::Mat1s state = cv::Mat1s::zeros(size.height + 2 * kReach, stride * (1 + RankOrderModel::kFeatures));
  state.colRange(0, stride) = std::numeric_limits<int16_t>::max();
  HWY_DYNAMIC_DISPATCH(SpreadToFeatures)(orientations, weights_.data(), state[0], stride);
  std::array<cv::Mat1s, RankOrderModel::kFeatures> potentials;
  for (int i = 0; i < RankOrderModel::kFeatures; ++i)
    potentials[i] = state({{(1 + i) * stride + kReach, kReach}, size});
  return potentials;
}

}  // namespace fovea::rank_order
#endif
