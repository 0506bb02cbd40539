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

struct ReturnThread {
  void operator()(std::atomic<int>* spare) const { ++*spare; }
};
using BorrowedThread = std::unique_ptr<std::atomic<int>, ReturnThread>;

// Null if none is spare.
BorrowedThread BorrowThread() {
  for (int spare = spare_threads; spare > 0;) {
    if (spare_threads.compare_exchange_weak(spare, spare - 1)) return BorrowedThread(&spare_threads);
  }
  return nullptr;
}

}  // namespace

SpareThreads::SpareThreads(int count) : count_(std::max(count, 0)) { spare_threads += count_; }

SpareThreads::~SpareThreads() { spare_threads -= count_; }

void ShareWork(int parts, const std::function<void(int)>& part) {
  std::atomic<int> next = 0;
  const auto help = [&](BorrowedThread /*until_done*/) {
    for (int i = next++; i < parts; i = next++) part(i);
  };
  std::vector<std::future<void>> helpers;
  for (int i = next++; i < parts; i = next++) {
    while (std::ssize(helpers) < std::min(parts - next, kMaxHelpers)) {
      BorrowedThread thread = BorrowThread();
      if (!thread) break;
      helpers.push_back(std::async(std::launch::async, help, std::move(thread)));
    }
    part(i);
  }
  if (helpers.empty()) return;
  const SpareThreads waiting(1);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace fovea
