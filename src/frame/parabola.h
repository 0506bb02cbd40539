#pragma once

namespace fovea {

// Where the parabola through three samples a unit apart is highest, from the middle one. 0 if it has no peak. If the
// middle one is the largest, that lies within half a unit.
inline float ParabolaPeak(float before, float middle, float after) {
  const float bend = 2 * middle - before - after;
  return bend > 0 ? (after - before) / (2 * bend) : 0;
}

}  // namespace fovea
