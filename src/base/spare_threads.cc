#include "src/base/spare_threads.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

namespace fovea {
namespace {

constexpr int kMaxSpareThreads = 11;  // A photo has too few parts for more.

struct SharedWork {
  const std::function<void(int)>& part;
  const int parts;
  const SharedWork* const outer;  // The work of whose part this is a share.
  int next = 0;
  int done = 0;
  std::exception_ptr failure;

  bool IsWithin(const SharedWork* other) const { return this == other || (outer != nullptr && outer->IsWithin(other)); }
};

std::atomic<size_t> spare_threads = 0;
thread_local const SharedWork* current_work = nullptr;

std::mutex sharing_mutex;  // For what follows, and all that changes in a SharedWork.
std::condition_variable sharing_changed;
std::vector<SharedWork*> open_works;  // Those with parts left to take, the newest last.

void DoPartOf(SharedWork& work, std::unique_lock<std::mutex>& lock) {
  const int part = work.next++;
  if (work.next == work.parts) std::erase(open_works, &work);
  lock.unlock();
  const SharedWork* const before = std::exchange(current_work, &work);
  std::exception_ptr failure;
  try {
    work.part(part);
  } catch (...) {
    failure = std::current_exception();
  }
  current_work = before;
  lock.lock();
  if (!work.failure) work.failure = std::move(failure);
  if (++work.done == work.parts) sharing_changed.notify_all();
}

// The newest work goes first, since the older is what waits for it. A caller keeps to shares of its `own` work: any
// other could hold it up, or need a lock that it has.
void HelpUntil(const auto& finished, const SharedWork* own, std::unique_lock<std::mutex>& lock) {
  while (!finished()) {
    const auto open = std::find_if(open_works.rbegin(), open_works.rend(),
                                   [&](const SharedWork* work) { return own == nullptr || work->IsWithin(own); });
    open == open_works.rend() ? sharing_changed.wait(lock) : DoPartOf(**open, lock);
  }
}

}  // namespace

// The threads stay, since a new one may wait for milliseconds behind the thread that started it.
SpareThreads::SpareThreads(int count) {
  for (int i = 0; i < std::min(count, kMaxSpareThreads); ++i) {
    threads_.emplace_back([](const std::stop_token& stop) {
      const std::stop_callback wake(stop, [] {
        const std::scoped_lock lock(sharing_mutex);
        sharing_changed.notify_all();
      });
      std::unique_lock lock(sharing_mutex);
      HelpUntil([&] { return stop.stop_requested(); }, nullptr, lock);
    });
  }
  spare_threads += threads_.size();
}

SpareThreads::~SpareThreads() { spare_threads -= threads_.size(); }

void ShareWork(int parts, const std::function<void(int)>& part) {
  if (parts < 2 || spare_threads == 0) {
    for (int i = 0; i < parts; ++i) part(i);
    return;
  }
  SharedWork work = {part, parts, current_work};
  std::unique_lock lock(sharing_mutex);
  open_works.push_back(&work);
  sharing_changed.notify_all();
  while (work.next < parts) DoPartOf(work, lock);
  HelpUntil([&] { return work.done == parts; }, &work, lock);
  if (work.failure) std::rethrow_exception(work.failure);
}

}  // namespace fovea
