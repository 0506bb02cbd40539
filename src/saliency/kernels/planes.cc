#include "src/saliency/kernels/planes.h"

#include <algorithm>

namespace fovea::saliency {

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

}  // namespace fovea::saliency
