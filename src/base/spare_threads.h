// Lets one large piece of work, such as a single photo, use cores that the process has nothing else for.
#pragma once

#include <functional>
#include <thread>
#include <vector>

namespace fovea {

// While it lives, ShareWork() may keep this many more threads busy, in the whole process. Without one it has none.
class SpareThreads {
 public:
  explicit SpareThreads(int count);
  SpareThreads(const SpareThreads&) = delete;
  SpareThreads& operator=(const SpareThreads&) = delete;
  ~SpareThreads();

 private:
  std::vector<std::jthread> threads_;
};

// Calls `part` once for each number below `parts`, in any order, on this thread and on spare ones. Returns, or passes
// on an exception, once all calls have ended. A part may share its own work.
void ShareWork(int parts, const std::function<void(int)>& part);

}  // namespace fovea
