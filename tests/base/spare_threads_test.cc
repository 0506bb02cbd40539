#include "src/base/spare_threads.h"

#include <atomic>
#include <future>
#include <latch>
#include <stdexcept>
#include <thread>

#include <gmock/gmock.h>

namespace fovea {
namespace {

constexpr int kRounds = 100;  // Each is another order of the threads.

TEST(ShareWork, StaysOnTheCallingThreadWithoutSpareOnes) {
  std::vector<std::thread::id> threads(20);
  ShareWork(20, [&](int i) { threads[i] = std::this_thread::get_id(); });
  EXPECT_THAT(threads, testing::Each(std::this_thread::get_id()));
}

TEST(ShareWork, DoesEachNestedPartOnceOnNoMoreThreadsThanItMay) {
  const SpareThreads spare(2);
  std::vector<std::atomic<int>> calls(100);
  std::atomic<int> busy = 0;
  for (int round = 0; round < kRounds; ++round) {
    ShareWork(10, [&](int outer) {
      ShareWork(10, [&](int inner) {
        EXPECT_LE(++busy, 3);
        ++calls[10 * outer + inner];
        std::this_thread::yield();
        --busy;
      });
    });
  }
  for (const std::atomic<int>& count : calls) EXPECT_EQ(count, kRounds);
}

TEST(ShareWork, AThreadThatFallsFreeJoinsWorkWhoseFirstPartIsUnderWay) {
  const SpareThreads spare(1);
  for (int round = 0; round < kRounds; ++round) {
    std::promise<void> first_started, second_started;
    const auto await = [](std::promise<void>& started) {
      ASSERT_EQ(started.get_future().wait_for(std::chrono::seconds(20)), std::future_status::ready);
    };
    ShareWork(2, [&](int outer) {
      if (outer == 1) return await(first_started);
      ShareWork(2, [&](int inner) {
        (inner == 0 ? first_started : second_started).set_value();
        if (inner == 0) await(second_started);
      });
    });
    if (HasFailure()) return;
  }
}

TEST(ShareWork, PassesAnExceptionOnAndGetsItsThreadsBack) {
  const SpareThreads spare(2);
  for (int round = 0; round < kRounds; ++round) {
    std::latch all_at_once(3);
    const auto part = [&](int i) {
      all_at_once.arrive_and_wait();
      if (i == round % 3) throw std::runtime_error("failed");
    };
    EXPECT_THROW(ShareWork(3, part), std::runtime_error);
  }
}

}  // namespace
}  // namespace fovea
