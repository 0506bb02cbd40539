#include "src/motion/shot_network.h"

#include <algorithm>

#include "src/dense/dense.h"

namespace fovea::shots {
namespace {

using dense::Floats, dense::Joined, dense::Layer, dense::Logistic, dense::Rectified;

constexpr size_t kBlockFeatures = 32, kFeatures = Network::kFeatures;

// In the order of the file, which holds nothing else.
struct alignas(16) Parameters {
  std::array<Floats<kBlockFeatures>, kBlocks> places;
  Layer<2 * kFeatures, 4 * kFeatures> gates;
  Layer<Cues::kOfBlock, kBlockFeatures> block_in;
  Layer<kBlockFeatures, kBlockFeatures> block_out;
  Layer<2 * kBlockFeatures + Cues::kOfPicture, kFeatures> frame;
  Layer<2 * kFeatures, 64> hidden;
  Layer<64, 4> verdict;
};

template <size_t kSize>
Floats<kSize> Centred(const std::array<uint8_t, kSize>& cues) {
  Floats<kSize> values;
#pragma omp simd
  for (size_t i = 0; i < kSize; ++i) values[i] = static_cast<float>(cues[i] - 128) / 64;
  return values;
}

float Squashed(float x) { return 2 * Logistic(2 * x) - 1; }  // Faster than std::tanh.

}  // namespace

Verdict Network::Step(const Cues& cues) {
  // A cell that only ever adds would grow through a shot of hours, far past anything that training saw.
  constexpr float kFullestCell = 30;
  static const auto built_in = dense::BuiltIn<Parameters>("shots");
  const Parameters& layers = *built_in;
  Floats<kBlockFeatures> means{}, peaks{};
  for (int block = 0; block < kBlocks; ++block) {
    Floats<kBlockFeatures> features = layers.block_in(Centred(cues.blocks[block]));
    for (size_t i = 0; i < kBlockFeatures; ++i) features[i] += layers.places[block][i];
    features = Rectified(layers.block_out(Rectified(features)));
    for (size_t i = 0; i < kBlockFeatures; ++i) {
      means[i] += features[i] * (1.0F / kBlocks);
      peaks[i] = peaks[i] > features[i] ? peaks[i] : features[i];
    }
  }
  const Floats<kFeatures> features = Rectified(layers.frame(Joined(means, peaks, Centred(cues.picture))));
  const Floats<4 * kFeatures> gates = layers.gates(Joined(features, outputs_));
  for (size_t i = 0; i < kFeatures; ++i) {
    const float added = Logistic(gates[i]) * Squashed(gates[2 * kFeatures + i]);
    cells_[i] = std::clamp(Logistic(gates[kFeatures + i]) * cells_[i] + added, -kFullestCell, kFullestCell);
    outputs_[i] = Logistic(gates[3 * kFeatures + i]) * Squashed(cells_[i]);
  }
  const auto [cut, due, root_age, since_last] = layers.verdict(Rectified(layers.hidden(Joined(features, outputs_))));
  return {Logistic(cut), Logistic(due), root_age * root_age, since_last};
}

}  // namespace fovea::shots
