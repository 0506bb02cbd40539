#pragma once

#include <chrono>
#include <cstdint>

namespace fovea {

// Gives freed memory back to the system once the load has fallen. Under a steady load it does nothing, so frames go on
// reusing their pages. For one thread.
class MemoryTrimmer {
 public:
  // Call it several times a second, with the most that was in use since the last call.
  void Observe(int64_t peak_bytes);

 private:
  using Clock = std::chrono::steady_clock;

  int64_t highest_ = 0;  // Since the last trim.
  int64_t recent_ = 0;   // The highest of the current period.
  Clock::time_point period_start_ = Clock::now();
};

}  // namespace fovea
