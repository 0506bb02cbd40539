#include "fovea/runtime/stand_in.h"

#include "fovea/base/sleep.h"
#include "fovea/runtime/worker_pool.h"

namespace fovea {
namespace {

constexpr std::chrono::milliseconds kShortWait(20);

// A stand-in may need one in turn. This bounds the threads.
constexpr int kMostStandInsInARow = 16;
thread_local int stand_ins_in_a_row = 0;

}  // namespace

StandIn::StandIn() {
  WorkerPool* const pool = WorkerPool::Current();
  if (pool == nullptr || stand_ins_in_a_row == kMostStandInsInARow) return;
  thread_ = std::jthread([pool, before = stand_ins_in_a_row](const std::stop_token& stop) {
    stand_ins_in_a_row = before + 1;
    SleepUnlessStopped(kShortWait, stop);
    pool->Work(stop);
  });
}

}  // namespace fovea
