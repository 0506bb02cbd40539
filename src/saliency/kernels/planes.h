// The kernels, and other small steps that several models take, on whole maps.
#pragma once

#include <span>

#include "fovea/frame/map.h"
#include "src/saliency/kernels/kernels.h"

namespace fovea::saliency {

// The cells of a continuous map.
inline std::span<float> Cells(Map& map) { return {map[0], map.total()}; }

inline Strided<const float> Reading(const Map& map) {
  return {map.ptr<float>(), static_cast<ptrdiff_t>(map.step[0] / sizeof(float))};
}
inline Strided<float> Writing(Map& map) {
  return {map.ptr<float>(), static_cast<ptrdiff_t>(map.step[0] / sizeof(float))};
}

// Results that are passed in have their final size already.
void Multiply(const Map& left, const Map& right, Map product);
void WidenChannel(const cv::Mat3b& image, int channel, Map plane);

// Of a continuous map.
ValueRange FindRange(const Map& map);

// In place, for a continuous map. One whose values differ by `noise` at most becomes zeros.
void StretchToUnit(Map map, float noise = 0);

}  // namespace fovea::saliency
