// Imamoglu 2013: the detail that ever coarser wavelet approximations lose, scored by its strength and by its rarity.
#include <algorithm>
#include <array>
#include <vector>

#include <opencv2/core.hpp>

#include "src/saliency/classic/classic.h"
#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"
#include "src/saliency/kernels/size_cache.h"

namespace fovea::saliency {
namespace {

constexpr int kLevels = 9;  // The bits of kViewLongSide.

// Daubechies-5's low-pass filter, reversed.
constexpr std::array kTaps = {0.1601023980F,  0.6038292698F, 0.7243085284F,  0.1384281459F,  -0.2422948871F,
                              -0.0322448696F, 0.0775714938F, -0.0062414902F, -0.0125807520F, 0.0033357253F};

AxisWeights Analysis(int length, Edge edge) {
  return Slide(kTaps, {.first = -8, .step = 2, .outputs = (length + 9) / 2}, length, edge);
}

// The transform sees every pixel, since a smaller picture has other detail. Only the features are subsampled, to every
// other row and column: the blurs that follow would average them anyway.
struct WaveletAxis {
  explicit WaveletAxis(int length)
      : sample(Slide(std::array{1.F}, {.first = 0, .step = 2, .outputs = length / 2}, length, Edge::kZero)) {
    const AxisWeights blur = Chain(Gaussian(2, 5, length, Edge::kMirror), Resize(length, length / 2));
    blur_samples = Normalized(Chain(sample.t(), blur));
    blur_again = Chain(Resize(length, length / 2).t() * 2, blur);
    for (int level = 0; level < kLevels; ++level) {
      down[level] = Analysis(length, Edge::kMirror);
      up[level] = Chain(Analysis(length, Edge::kZero).t(), level == 0 ? sample : up[level - 1]);
      length = down[level].rows;
    }
  }

  AxisWeights sample;
  AxisWeights blur_samples;
  AxisWeights blur_again;
  std::array<AxisWeights, kLevels> down;  // From the level before.
  std::array<AxisWeights, kLevels> up;    // All the way to the samples.
};

struct WaveletFilters {
  explicit WaveletFilters(cv::Size view) : WaveletFilters(WaveletAxis(view.height), WaveletAxis(view.width)) {}
  WaveletFilters(const WaveletAxis& y, const WaveletAxis& x)
      : sample(y.sample, x.sample),
        blur_samples(y.blur_samples, x.blur_samples),
        blur_again(y.blur_again, x.blur_again) {
    for (int level = 0; level < kLevels; ++level) {
      down.emplace_back(y.down[level], x.down[level]);
      up.emplace_back(y.up[level], x.up[level]);
    }
  }

  SeparableFilter sample;
  SeparableFilter blur_samples;
  SeparableFilter blur_again;
  std::vector<SeparableFilter> down;
  std::vector<SeparableFilter> up;
};

// Fills a row of `features` for each level, unless the channel is flat.
bool FindDetail(const WaveletFilters& filters, const cv::Mat3b& lab, int channel, Map features) {
  Scratch scratch;
  Map approximation = scratch.Take(lab.size());
  WidenChannel(lab, channel, approximation);
  const float range = FindRange(approximation).width();
  if (range == 0) return false;
  const Map samples = scratch.Take(filters.sample.output_size());
  filters.sample.Apply(approximation, samples);
  for (int level = 0; level < kLevels; ++level) {
    const Map coarser = scratch.Take(filters.down[level].output_size());
    filters.down[level].Apply(approximation, coarser);
    approximation = coarser;
    filters.up[level].Apply(approximation, Map(samples.rows, samples.cols, features[level]));
    // The authors stretch a channel to 255 and divide its squares by 10^4; the scale matters to the rarity.
    SquareDifferences(samples[0], 2.55F / range, features.cols, features[level]);
  }
  return true;
}

// Sums the strongest channel over the levels.
void SumStrongest(const Map& features, Map sums) {
  const int channels = features.rows / kLevels;
  for (int level = 0; level < kLevels; ++level) {
    const float* first = features[level];
    const float* middle = features[level + channels / 2 * kLevels];
    const float* last = features[level + (channels - 1) * kLevels];
    for (float& sum : Cells(sums)) sum += std::max(std::max(*first++, *middle++), *last++);
  }
}

}  // namespace

Map Wavelet(const FrameWindow& window) {
  const cv::Mat3b& lab = window.current->Lab(View::k352);
  const auto filters = CachedForSize<WaveletFilters>(lab.size());
  const cv::Size size = window.current->size(View::k176);
  Scratch scratch;
  // The spare columns keep the rows from falling into the same few sets of the cache.
  Map samples = scratch.Take(1 + 3 * kLevels, size.area() + 16).colRange(0, size.area());
  std::fill_n(samples[0], samples.cols, 1.F);
  int rows = 1;
  for (int channel = 0; channel < 3; ++channel) {
    if (FindDetail(*filters, lab, channel, samples.rowRange(rows, rows + kLevels))) rows += kLevels;
  }
  if (rows == 1) return Map::zeros(size);

  const Map sampled = scratch.Zeros(size);
  Map strength = scratch.Take(size);
  SumStrongest(samples.rowRange(1, rows), sampled);
  filters->blur_samples.Apply(sampled, strength);
  StretchToUnit(strength);

  const Map rarity = scratch.Take(size);
  MeasureRarity(samples.rowRange(0, rows), sampled);
  filters->blur_samples.Apply(sampled, rarity);
  StretchToUnit(rarity);

  // (strength * e^rarity) ^ ln(sqrt(2))
  constexpr double kExponent = 0.34657;
  for (float& value : Cells(strength)) value += 1e-20F;
  cv::log(strength, strength);
  cv::addWeighted(strength, kExponent, rarity, kExponent, 0, strength);
  cv::exp(strength, strength);

  Map saliency(size);
  filters->blur_again.Apply(strength, saliency);
  StretchToUnit(saliency);
  AttendToFoci(saliency, {.threshold = 0.8F, .spread = 0.04F});
  return saliency;
}

}  // namespace fovea::saliency
