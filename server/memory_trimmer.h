#pragma once

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

#include "fovea/base/limits.h"

namespace fovea {

// Gives freed memory back to the system once the load has fallen. Under a steady load it does nothing, so frames go on
// reusing their pages. For one thread.
class MemoryTrimmer {
 public:
  // Call it several times a second, with the most that was in use since the last call.
  void Observe(int64_t peak_bytes) {
    constexpr std::chrono::seconds kPeriod(1);
    constexpr int64_t kWorthTrimming = 16 * kMebibyte;
    recent_ = std::max(recent_, peak_bytes);
    if (Clock::now() - period_start_ < kPeriod) return;
    period_start_ = Clock::now();
    const int64_t recent = std::exchange(recent_, 0);
    highest_ = std::max(highest_, recent);
    const bool has_fallen = highest_ - recent > std::max(kWorthTrimming, highest_ / 4) || (recent == 0 && highest_ > 0);
    if (!has_fallen) return;
    malloc_trim(0);
    highest_ = recent;
  }

 private:
  using Clock = std::chrono::steady_clock;

  int64_t highest_ = 0;  // Since the last trim.
  int64_t recent_ = 0;   // The highest of the current period.
  Clock::time_point period_start_ = Clock::now();
};

}  // namespace fovea
