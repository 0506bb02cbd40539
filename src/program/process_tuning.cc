#include "src/program/process_tuning.h"

#include <malloc.h>
#include <sched.h>

#include "fovea/base/limits.h"
#include "src/runtime/worker_pool.h"

namespace fovea {

void TuneProcessForFrames() {
  // Otherwise the memory of each frame goes back to the system, and the next frame faults it in again page by page.
  mallopt(M_MMAP_THRESHOLD, 32 * kMebibyte);
  mallopt(M_TRIM_THRESHOLD, 32 * kMebibyte);
  mallopt(M_TOP_PAD, 4 * kMebibyte);
  // Each arena keeps up to that threshold for good, and threads that come and go would fill eight for each core.
  mallopt(M_ARENA_MAX, AvailableCores() + 3);

  // On a shared core the network thread and a worker would otherwise interrupt each other several times a frame, often
  // only to wait for the other's lock. Threads inherit this, and their share of the CPU stays the same.
  const sched_param none{};
  if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &none);
}

}  // namespace fovea
