#include "src/motion/shot_network.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

#include <opencv2/core.hpp>

#include "src/built_in/versions.h"

namespace fovea::shots {
namespace {

template <size_t kSize>
using Floats = std::array<float, kSize>;

template <size_t kIn, size_t kOut>
struct Layer {
  Floats<kOut> operator()(const Floats<kIn>& input) const {
    constexpr size_t kAtOnce = std::min<size_t>(kOut, 32);  // So many sums stay in registers.
    static_assert(kOut % kAtOnce == 0);
    Floats<kOut> output;
    for (size_t first = 0; first < kOut; first += kAtOnce) {
      Floats<kAtOnce> sums;
      std::copy_n(&biases[first], kAtOnce, sums.begin());
      for (size_t i = 0; i < kIn; ++i) {
#pragma GCC unroll 8
        for (size_t j = 0; j < kAtOnce; ++j) sums[j] += input[i] * weights[i][first + j];
      }
      std::ranges::copy(sums, &output[first]);
    }
    return output;
  }

  std::array<Floats<kOut>, kIn> weights;
  Floats<kOut> biases;
};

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

const Parameters& BuiltInParameters() {
  static const std::unique_ptr<const Parameters> parameters = [] {
    const std::string_view file = FilesOfVersion("shots", NewestVersion("shots")).at(0);
    CV_Assert(2 * file.size() == sizeof(Parameters));
    cv::Mat halves(1, static_cast<int>(file.size() / 2), CV_16F);
    std::memcpy(halves.data, file.data(), file.size());
    auto loaded = std::make_unique<Parameters>();
    halves.convertTo(cv::Mat(halves.size(), CV_32F, loaded.get()), CV_32F);
    return loaded;
  }();
  return *parameters;
}

template <size_t kSize>
Floats<kSize> Centred(const std::array<uint8_t, kSize>& cues) {
  Floats<kSize> values;
#pragma omp simd
  for (size_t i = 0; i < kSize; ++i) values[i] = static_cast<float>(cues[i] - 128) / 64;
  return values;
}

template <size_t kSize>
Floats<kSize> Rectified(Floats<kSize> values) {
  for (float& value : values) value = value > 0 ? value : 0;
  return values;
}

template <size_t kFirst, size_t kSecond>
Floats<kFirst + kSecond> Joined(const Floats<kFirst>& first, const Floats<kSecond>& second) {
  Floats<kFirst + kSecond> both;
  std::ranges::copy(second, std::ranges::copy(first, both.begin()).out);
  return both;
}

float Logistic(float x) { return 1 / (1 + std::exp(-x)); }
float Squashed(float x) { return 2 * Logistic(2 * x) - 1; }  // Faster than std::tanh.

}  // namespace

Verdict Network::Step(const Cues& cues) {
  // A cell that only ever adds would grow through a shot of hours, far past anything that training saw.
  constexpr float kFullestCell = 30;
  const Parameters& layers = BuiltInParameters();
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
  const Floats<kFeatures> features = Rectified(layers.frame(Joined(Joined(means, peaks), Centred(cues.picture))));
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
