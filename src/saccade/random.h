#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

namespace fovea {

// The same numbers on every machine. Neighbouring seeds, and different purposes, give unrelated sequences.
inline cv::RNG SeededRandom(uint64_t seed, uint64_t purpose) {
  uint64_t state = seed + (purpose + 1) * 0x9e3779b97f4a7c15;
  for (int round = 0; round < 3; ++round) state = (state ^ (state >> 31)) * 0xbf58476d1ce4e5b9;
  return {state};
}

// Uniform in the rectangle from -corner to corner.
inline cv::Vec2d RandomWithin(cv::Vec2d corner, cv::RNG& random) {
  return {corner[0] * random.uniform(-1.0, 1.0), corner[1] * random.uniform(-1.0, 1.0)};
}

}  // namespace fovea
