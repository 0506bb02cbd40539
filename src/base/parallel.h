// Lets one large piece of work, such as a single photo, use several cores. The threads are TBB's.
#pragma once

#include <functional>
#include <memory>

namespace fovea {

// While it lives, ParallelFor() on the thread that made it may use up to `threads` threads, that one included.
class ParallelScope {
 public:
  struct Arena;

  explicit ParallelScope(int threads);
  ~ParallelScope();

 private:
  const std::unique_ptr<Arena> arena_;  // Null for one thread.
  Arena* const outer_;
};

// Calls `part` for each number below `parts`, in any order; without a ParallelScope, in order on the calling thread.
// A part may call it again. If one throws, those that have started end first, and the others may be left out.
void ParallelFor(int parts, const std::function<void(int)>& part);

}  // namespace fovea
