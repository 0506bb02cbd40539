#include "fovea/base/spare_threads.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <ranges>
#include <system_error>
#include <vector>

namespace fovea {
namespace {

constexpr int kMaxHelpers = 7;  // More take longer to start than they save.

struct SharedWork {
  const std::function<void(int)>& part;
  const int parts;
  int next = 1;      // The first part is the caller's.
  int starting = 0;  // Helpers that have yet to take a part.
  int working = 1;
  std::vector<std::future<void>> helpers;
};

std::atomic<int> offered_threads = 0;

std::mutex sharing_mutex;  // For these two, and all that is in a SharedWork.
int spare_threads = 0;
std::vector<SharedWork*> open_works;

void HelpWith(SharedWork& work);

// Puts each spare thread to work at once, since a part can take long. The newest work is what others wait for.
void EmploySpareThreads() try {
  for (SharedWork* work : std::views::reverse(open_works)) {
    while (spare_threads > 0 && work->next + work->starting < work->parts && std::ssize(work->helpers) < kMaxHelpers) {
      work->helpers.push_back(std::async(std::launch::async, HelpWith, std::ref(*work)));
      --spare_threads;
      ++work->starting;
      ++work->working;
    }
  }
} catch (const std::system_error&) {  // With no more threads to be had, the callers do the work themselves.
}

// A thread that runs out of parts makes room for another. The last one's room is for the caller to go on in.
struct LeaveWork {
  void operator()(SharedWork* work) const {
    const std::scoped_lock lock(sharing_mutex);
    std::erase(open_works, work);
    if (--work->working == 0) return;
    ++spare_threads;
    EmploySpareThreads();
  }
};
using AtWork = std::unique_ptr<SharedWork, LeaveWork>;

int TakePart(SharedWork& work, bool starts = false) {
  const std::scoped_lock lock(sharing_mutex);
  if (starts) --work.starting;
  return work.next++;
}

void HelpWith(SharedWork& work) {
  const AtWork helper(&work);
  for (int i = TakePart(work, /*starts=*/true); i < work.parts; i = TakePart(work)) work.part(i);
}

void OfferThreads(int count) {
  const std::scoped_lock lock(sharing_mutex);
  offered_threads += count;
  spare_threads += count;
}

}  // namespace

SpareThreads::SpareThreads(int count) : count_(std::max(count, 0)) { OfferThreads(count_); }

SpareThreads::~SpareThreads() { OfferThreads(-count_); }

void ShareWork(int parts, const std::function<void(int)>& part) {
  if (parts < 2 || offered_threads == 0) {
    for (int i = 0; i < parts; ++i) part(i);
    return;
  }
  SharedWork work = {part, parts};
  work.helpers.reserve(kMaxHelpers);
  AtWork caller(&work);
  {
    const std::scoped_lock lock(sharing_mutex);
    open_works.push_back(&work);
    EmploySpareThreads();
  }
  for (int i = 0; i < parts; i = TakePart(work)) part(i);
  caller.reset();
  for (std::future<void>& helper : work.helpers) helper.get();
}

}  // namespace fovea
