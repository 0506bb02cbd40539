#pragma once

#include <ctime>
#include <utility>

namespace fovea {

// Each lap is the thread's processor time since the one before, so other programs do not count.
class Stopwatch {
 public:
  double LapMilliseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    const double milliseconds = static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) * 1e-6;
    return milliseconds - std::exchange(last_, milliseconds);
  }

 private:
  double last_ = 0;
};

}  // namespace fovea
