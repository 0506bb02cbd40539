// Achanta 2008: each pixel's squared distance in Lab from the means of three squares around it.
#include <cmath>
#include <vector>

#include <opencv2/core.hpp>

#include "src/saliency/classic/classic.h"
#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"
#include "src/saliency/kernels/size_cache.h"

namespace fovea::saliency {
namespace {

constexpr int kSurrounds = 3;

// The means vary slowly, so they are computed on a coarse grid.
struct AchantaFilters {
  explicit AchantaFilters(cv::Size view) : grid(view / 8), enlarge(SeparableFilter::Resizing(grid, view)) {
    for (const double divisor : {2, 4, 8}) {
      const std::vector<float> box(2 * std::lround(std::min(view.width, view.height) / divisor) + 1, 1);
      surrounds.push_back(SeparableFilter::Alike(view, [&](int length) {
        return Chain(Resize(length / 4, length),
                     Chain(Correlate(box, length, Edge::kRenormalize), Resize(length, length / 8)));
      }));
    }
  }

  cv::Size grid;
  SeparableFilter enlarge;
  std::vector<SeparableFilter> surrounds;  // From View::k88 to the grid.
};

// Adds the three means' variance to `spread`.
void AverageSurrounds(const AchantaFilters& filters, const Frame& frame, int channel, Map average, Map spread) {
  Scratch scratch;
  const Map small = scratch.Take(frame.size(View::k88));
  WidenChannel(frame.Lab(View::k88), channel, small);
  Map means = scratch.Take(kSurrounds, filters.grid.area());
  for (int i = 0; i < kSurrounds; ++i) filters.surrounds[i].Apply(small, means.row(i).reshape(1, filters.grid.height));
  for (int cell = 0; cell < means.cols; ++cell) {
    const float mean = (means(0, cell) + means(1, cell) + means(2, cell)) / kSurrounds;
    average[0][cell] = mean;
    for (int i = 0; i < kSurrounds; ++i)
      spread[0][cell] += (means(i, cell) - mean) * (means(i, cell) - mean) / kSurrounds;
  }
}

}  // namespace

// A pixel's mean squared distance from three means is its squared distance from their average, plus their variance.
Map Achanta(const FrameWindow& window) {
  const Frame& frame = *window.current;
  const auto filters = CachedForSize<AchantaFilters>(frame.size(View::k352));
  const cv::Mat3b& lab = frame.Lab(View::k352);
  Scratch scratch;
  const Map average = scratch.Take(filters->grid);
  const Map spread = scratch.Zeros(filters->grid);
  const Map values = scratch.Take(lab.size());
  Map term = scratch.Take(lab.size());
  Map saliency = Map::zeros(lab.size());
  for (int channel = 0; channel < 3; ++channel) {
    AverageSurrounds(*filters, frame, channel, average, spread);
    filters->enlarge.Apply(average, term);
    WidenChannel(lab, channel, values);
    SquareDifferences(values[0], 1, lab.size().area(), term[0]);
    saliency += term;
  }
  filters->enlarge.Apply(spread, term);
  saliency += term;
  StretchToUnit(saliency, /*noise=*/1e-3F);
  return saliency;
}

}  // namespace fovea::saliency
