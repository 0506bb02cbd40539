// Goferman 2010: patches that are unlike all others, at four scales, and what lies around them.
#include <array>
#include <vector>

#include <opencv2/core.hpp>

#include "src/saliency/classic/classic.h"
#include "src/saliency/classic/patch_search.h"
#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"
#include "src/saliency/kernels/size_cache.h"

namespace fovea::saliency {
namespace {

constexpr double kLongSide = 250;

struct ContextFilters {
  explicit ContextFilters(cv::Size view)
      : shrink(SeparableFilter::Resizing(view, ScaledSize(view, kLongSide / kViewLongSide))) {
    constexpr std::array<PatchSearch::Scale, 4> kScales = {{
        {.factor = 1, .patch_radius = 3, .query_stride = 6},
        {.factor = 0.8, .patch_radius = 2, .query_stride = 3},
        {.factor = 0.5, .patch_radius = 1, .query_stride = 2},
        {.factor = 0.3, .patch_radius = 1, .query_stride = 1.4},
    }};
    for (const PatchSearch::Scale& scale : kScales) searches.emplace_back(shrink.output_size(), scale, view / 2);
  }

  SeparableFilter shrink;
  std::vector<PatchSearch> searches;
};

// From -0.5 to 0.5.
void ShrinkChannel(const ContextFilters& filters, const cv::Mat3b& lab, int channel, Map plane) {
  Scratch scratch;
  const Map full = scratch.Take(lab.size());
  WidenChannel(lab, channel, full);
  filters.shrink.Apply(full, plane);
  const ValueRange range = FindRange(plane);
  const float gain = range.width() > 0.5F ? 1 / range.width() : 0;  // Less would round to one level of Lab.
  const float middle = (range.low + range.high) / 2;
  for (float& value : Cells(plane)) value = (value - middle) * gain;
}

}  // namespace

Map Context(const FrameWindow& window) {
  const cv::Mat3b& lab = window.current->Lab(View::k352);
  const auto filters = CachedForSize<ContextFilters>(lab.size());
  const auto [width, height] = filters->shrink.output_size();
  Scratch scratch;
  const Map picture = scratch.Take(3 * height, width);
  for (int channel = 0; channel < 3; ++channel) {
    ShrinkChannel(*filters, lab, channel, picture.rowRange(channel * height, (channel + 1) * height));
  }
  Map saliency = Map::zeros(window.current->size(View::k176));
  for (const PatchSearch& search : filters->searches) search.AddSaliency(picture, saliency);
  // The authors' threshold is 0.8, but a lattice of queries misses the tips of most peaks.
  AttendToFoci(saliency, {.threshold = 0.77F, .spread = 0.05F});
  return saliency;
}

}  // namespace fovea::saliency
