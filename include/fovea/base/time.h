#pragma once

#include <chrono>

namespace fovea {

// When a frame was captured, on the stream's own clock. It is never a frame number divided by a nominal rate.
using Timestamp = std::chrono::microseconds;

// In floating point, so that the difference of any two time stamps is defined.
inline double Seconds(Timestamp time) { return std::chrono::duration<double>(time).count(); }

}  // namespace fovea
