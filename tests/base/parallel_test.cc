#include "src/base/parallel.h"

#include <sched.h>

#include <atomic>
#include <future>
#include <stdexcept>
#include <thread>

#include <gmock/gmock.h>

namespace fovea {
namespace {

constexpr int kRounds = 100;  // Each is another order of the threads.

bool HasTwoCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 && CPU_COUNT(&cores) > 1;
}

void Await(std::promise<void>& event) {
  ASSERT_EQ(event.get_future().wait_for(std::chrono::seconds(20)), std::future_status::ready);
}

TEST(ParallelFor, StaysOnTheCallingThreadUnlessThatAsksForMore) {
  const auto expect_one_thread = [] {
    const std::thread::id caller = std::this_thread::get_id();
    ParallelFor(20, [&](int) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      EXPECT_EQ(std::this_thread::get_id(), caller);
    });
  };
  {
    const ParallelScope two(2);
    std::jthread(expect_one_thread).join();
    const ParallelScope one(1);
    expect_one_thread();
  }
  expect_one_thread();
}

TEST(ParallelFor, DoesEachNestedPartOnceOnNoMoreThreadsThanItMay) {
  const ParallelScope scope(3);
  std::vector<std::atomic<int>> calls(100);
  std::atomic<int> busy = 0;
  for (int round = 0; round < kRounds; ++round) {
    ParallelFor(10, [&](int outer) {
      ParallelFor(10, [&](int inner) {
        EXPECT_LE(++busy, 3);
        ++calls[10 * outer + inner];
        std::this_thread::yield();
        --busy;
      });
    });
  }
  for (const std::atomic<int>& count : calls) EXPECT_EQ(count, kRounds);
}

TEST(ParallelFor, AThreadThatFallsFreeJoinsAnInnerLoopThatIsInFlight) {
  if (!HasTwoCores()) GTEST_SKIP() << "needs two cores";
  const ParallelScope scope(2);
  for (int round = 0; round < kRounds && !HasFailure(); ++round) {
    std::promise<void> first_started, second_started;
    ParallelFor(2, [&](int outer) {
      if (outer == round % 2) return Await(first_started);
      ParallelFor(2, [&](int inner) {
        (inner == 0 ? first_started : second_started).set_value();
        if (inner == 0) Await(second_started);
      });
    });
  }
}

TEST(ParallelFor, PassesAnExceptionOnWithoutCuttingAnInnerLoopShort) {
  if (!HasTwoCores()) GTEST_SKIP() << "needs two cores";
  const ParallelScope scope(2);
  for (int failing : {0, 1}) {
    std::promise<void> started;
    std::atomic<int> done = 0;
    const auto part = [&](int outer) {
      if (outer == failing) {
        Await(started);
        throw std::runtime_error("failed");
      }
      started.set_value();
      ParallelFor(20, [&](int) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        ++done;
      });
    };
    EXPECT_THROW(ParallelFor(2, part), std::runtime_error);
    EXPECT_EQ(done, 20);
  }
}

}  // namespace
}  // namespace fovea
