#include "src/saliency/kernels/planes.h"

#include <algorithm>
#include <vector>

namespace fovea::saliency {
namespace {

thread_local std::vector<Map> buffers;
thread_local size_t buffers_in_use = 0;

}  // namespace

void Multiply(const Map& left, const Map& right, Map product) {
  Multiply(Reading(left), Reading(right), Writing(product), {left.rows, left.cols, right.cols});
}

void WidenChannel(const cv::Mat3b& image, int channel, Map plane) {
  for (int y = 0; y < image.rows; ++y) WidenChannel(image.ptr(y), channel, image.cols, plane[y]);
}

ValueRange FindRange(const Map& map) { return FindRange(map[0], map.rows * map.cols); }

void StretchToUnit(Map map, float noise) {
  constexpr float kSmallestWidth = 1e-30F;  // Its reciprocal is finite.
  const ValueRange range = FindRange(map);
  const float gain = range.width() > std::max(noise, kSmallestWidth) ? 1 / range.width() : 0;
  for (float& value : Cells(map)) value = (value - range.low) * gain;
}

Scratch::Scratch() : in_use_before_(buffers_in_use) {}

Scratch::~Scratch() { buffers_in_use = in_use_before_; }

Map Scratch::Take(cv::Size size) {
  if (buffers_in_use == buffers.size()) buffers.emplace_back();
  Map& buffer = buffers[buffers_in_use++];
  if (buffer.cols < size.area()) buffer.create(1, size.area());
  return {size.height, size.width, buffer.ptr<float>()};
}

Map Scratch::Zeros(cv::Size size) {
  Map map = Take(size);
  std::fill_n(map[0], size.area(), 0.F);
  return map;
}

}  // namespace fovea::saliency
