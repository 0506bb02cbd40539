#include "src/runtime/running_step.h"

#include <new>

#include "src/base/sleep.h"
#include "src/runtime/worker_pool.h"

namespace fovea {

void RunningStep::NeedMemory(int64_t bytes) {
  if (auto* const step = dynamic_cast<RunningStep*>(Current())) step->AwaitMemory(bytes);
}

void RunningStep::ExpectToBeSlow() {
  if (const auto* const step = dynamic_cast<RunningStep*>(Current())) {
    WorkerPool::EnterSlowLane(step->options_.cancelled);
    step->ThrowIfCancelled();
  }
}

void RunningStep::OnCheckpoint() {
  WorkerPool::GiveWayIfSlow(options_.cancelled);
  ThrowIfCancelled();
}

void RunningStep::AwaitMemory(int64_t bytes) {
  ByteBudget::Lease& memory = options_.job_memory;
  if (bytes <= memory.bytes()) return memory.ShrinkTo(bytes);
  memory = {};  // Jobs that held on to a part while they waited could block each other for ever.
  if (options_.has_state && bytes <= ByteBudget::kSmallJobBytes) {
    memory = {options_.budget, bytes, ByteBudget::Use::kSmallJob};
    return;
  }
  std::optional<WorkerPool::Blocking> blocking;
  constexpr std::chrono::milliseconds kLongestPause(50);
  for (std::chrono::milliseconds pause(1);; pause = std::min(2 * pause, kLongestPause)) {
    if (auto lease = options_.budget.TryLeaseForJob(bytes, options_.is_oldest_job())) {
      memory = *std::move(lease);
      return;
    }
    if (!blocking) blocking.emplace();
    if (WorkerPool::IsOutOfThreads()) throw std::bad_alloc();  // The job that has the memory may need this thread.
    SleepUnlessStopped(pause, options_.cancelled);
    ThrowIfCancelled();
  }
}

void RunningStep::ThrowIfCancelled() const {
  if (options_.cancelled.stop_requested()) throw WorkCancelled();
}

}  // namespace fovea
