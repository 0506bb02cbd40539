#include "src/program/process_tuning.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstdlib>
#include <memory>

#include <absl/synchronization/mutex.h>
#include <opencv2/core/utility.hpp>

#include "fovea/base/limits.h"
#include "src/nn/backend.h"
#include "src/runtime/worker_pool.h"

extern "C" {
#include <libavutil/log.h>
}

namespace fovea {

void TuneLibraries() {
  cv::setNumThreads(0);
  av_log_set_level(AV_LOG_QUIET);
  nn::DisableProfilingAids();
  // Debian's Abseil would otherwise search a graph of all of gRPC's mutexes whenever one is taken.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

void TuneHeapForFrames() {
  // Otherwise the memory of each frame goes back to the system, and the next frame faults it in again page by page.
  mallopt(M_MMAP_THRESHOLD, 32 * kMebibyte);
  mallopt(M_TRIM_THRESHOLD, 32 * kMebibyte);
  mallopt(M_TOP_PAD, 4 * kMebibyte);
  // Each arena keeps up to that threshold for good, and threads that come and go would fill eight for each core.
  mallopt(M_ARENA_MAX, AvailableCores() + 3);
}

// Touching fresh memory page by page would take a third of a photo's time. So all blocks come from the main heap, which
// keeps what is freed, and whose start is made of huge pages. What is never touched costs nothing.
void TuneHeapForStills(int threads) {
  constexpr size_t kHugePage = 2 << 20;
  constexpr size_t kReserve = 128 * kHugePage;
  constexpr int kThreadsPerArena = 8;
  TuneHeapForFrames();
  if (mallopt(M_MMAP_MAX, 0) == 0) return;  // This is another malloc, such as a sanitizer's.
  mallopt(M_TRIM_THRESHOLD, 2 * kReserve);
  mallopt(M_ARENA_MAX, (threads + kThreadsPerArena - 1) / kThreadsPerArena);

  void* const reserve = std::malloc(kReserve);
  void* start = reserve;
  size_t size = kReserve;
  if (reserve != nullptr && std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  std::free(reserve);
}

void AllowManyOpenFiles() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace fovea
