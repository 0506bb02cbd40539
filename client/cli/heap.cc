#include "client/cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace fovea {

// Touching fresh memory page by page would take a third of a photo's time. So all blocks come from the main heap, which
// keeps what is freed, and whose start is made of huge pages. What is never touched costs nothing.
void TuneHeap(int threads) {
  constexpr size_t kHugePage = 2 << 20;
  constexpr size_t kReserve = 128 * kHugePage;
  constexpr int kThreadsPerArena = 8;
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

}  // namespace fovea
