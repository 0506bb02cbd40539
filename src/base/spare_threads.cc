#include "fovea/base/spare_threads.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <vector>

namespace fovea {
namespace {

constexpr int kMaxHelpers = 7;  // More take longer to start than they save.

std::atomic<int> spare_threads = 0;

bool BorrowThread() {
  for (int spare = spare_threads; spare > 0;) {
    if (spare_threads.compare_exchange_weak(spare, spare - 1)) return true;
  }
  return false;
}

// A thread that runs out of parts makes room for another. The last one's room is for the caller to go on in.
struct LeaveWork {
  void operator()(std::atomic<int>* working) const {
    if (--*working > 0) ++spare_threads;
  }
};
using AtWork = std::unique_ptr<std::atomic<int>, LeaveWork>;

}  // namespace

SpareThreads::SpareThreads(int count) : count_(std::max(count, 0)) { spare_threads += count_; }

SpareThreads::~SpareThreads() { spare_threads -= count_; }

void ShareWork(int parts, const std::function<void(int)>& part) {
  std::atomic<int> next = 0;
  std::atomic<int> working = 1;
  const auto help = [&](AtWork /*until_done*/) {
    for (int i = next++; i < parts; i = next++) part(i);
  };
  std::vector<std::future<void>> helpers;
  AtWork caller(&working);
  for (int i = next++; i < parts; i = next++) {
    // Counted once, since a new helper may take its part at once, and is then no help with the rest.
    int untaken = parts - next;
    while (untaken-- > 0 && std::ssize(helpers) < kMaxHelpers && BorrowThread()) {
      ++working;
      helpers.push_back(std::async(std::launch::async, help, AtWork(&working)));
    }
    part(i);
  }
  caller.reset();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace fovea
