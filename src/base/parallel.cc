#include "src/base/parallel.h"

#include <algorithm>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace fovea {

struct ParallelScope::Arena : tbb::task_arena {
  explicit Arena(int threads) : tbb::task_arena(std::min(threads, tbb::info::default_concurrency())) {}
};

namespace {

thread_local ParallelScope::Arena* current_arena = nullptr;
thread_local bool in_parallel_part = false;

}  // namespace

ParallelScope::ParallelScope(int threads)
    : arena_(threads > 1 ? std::make_unique<Arena>(threads) : nullptr),
      outer_(std::exchange(current_arena, arena_.get())) {}

ParallelScope::~ParallelScope() { current_arena = outer_; }

void ParallelFor(int parts, const std::function<void(int)>& part) {
  if (parts < 2 || (current_arena == nullptr && !in_parallel_part)) {
    for (int i = 0; i < parts; ++i) part(i);
    return;
  }
  const auto run_part = [&](int i) {
    const absl::Cleanup restore = [before = std::exchange(in_parallel_part, true)] { in_parallel_part = before; };
    part(i);
  };
  // With the default context, an exception elsewhere would cut this loop short without a word.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  const auto loop = [&] { tbb::parallel_for(0, parts, run_part, tbb::simple_partitioner(), context); };
  // An inner loop's caller may hold a lock, so while it waits it must not take up parts of other loops.
  in_parallel_part ? tbb::this_task_arena::isolate(loop) : current_arena->execute(loop);
}

}  // namespace fovea
