// The kernels and other small operations on whole maps, and temporary maps for them.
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

// Allocates temporary maps from a per-thread stack of buffers, since fresh large blocks cost page faults. A map is
// continuous, uninitialised, and valid as long as its Scratch. Only a thread's newest Scratch may be used.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  Map Take(cv::Size size);
  Map Take(int rows, int columns) { return Take({columns, rows}); }
  Map Zeros(cv::Size size);

 private:
  size_t in_use_before_;
};

}  // namespace fovea::saliency
