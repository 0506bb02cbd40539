#include "server/memory_trimmer.h"

#include <malloc.h>

#include <algorithm>
#include <utility>

#include "fovea/base/limits.h"

namespace fovea {

void MemoryTrimmer::Observe(int64_t peak_bytes) {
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

}  // namespace fovea
