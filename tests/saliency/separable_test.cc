#include "src/saliency/kernels/separable.h"

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

namespace fovea::saliency {
namespace {

Map RandomMap(cv::Size size) {
  Map map(size);
  cv::RNG(1).fill(map, cv::RNG::UNIFORM, 0, 1);
  return map;
}

double LargestError(const SeparableFilter& filter, const Map& input, const Map& expected) {
  const Map output(filter.output_size());
  filter.Apply(input, output);
  return cv::norm(output, expected, cv::NORM_INF);
}

TEST(SeparableFilter, ResizesAsOpenCvDoes) {
  const Map input = RandomMap({50, 37});
  for (const cv::Size size : {cv::Size(1, 1), {3, 30}, {25, 2}, {35, 26}, {50, 37}, {51, 90}, {200, 38}}) {
    EXPECT_LT(LargestError(SeparableFilter::Resizing(input.size(), size), input, Resample(input, size)), 1e-4) << size;
  }
}

TEST(SeparableFilter, BlursAsOpenCvDoesAtEachKindOfEdge) {
  const Map input = RandomMap({41, 3});  // Shorter than the kernel's reach.
  for (const auto& [edge, border] : {std::pair(Edge::kZero, cv::BORDER_CONSTANT),
                                     {Edge::kReplicate, cv::BORDER_REPLICATE},
                                     {Edge::kMirror, cv::BORDER_REFLECT}}) {
    Map expected;
    cv::GaussianBlur(input, expected, {11, 11}, 3, 3, border);
    const auto blur = [edge = edge](int length) { return Gaussian(5, 3, length, edge); };
    EXPECT_LT(LargestError(SeparableFilter::Alike(input.size(), blur), input, expected), 1e-5) << border;
  }
}

}  // namespace
}  // namespace fovea::saliency
