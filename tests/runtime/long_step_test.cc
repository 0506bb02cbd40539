// None of these steps ends by itself, so a fault shows as a hang and not as a time.
#include "fovea/runtime/running_step.h"
#include "tests/runtime/stream_driver.h"
#include "tests/support/eventually.h"

namespace fovea {
namespace {

std::function<void(Stage)> InMeasure(std::function<void()> work) {
  return [work = std::move(work)](Stage stage) {
    if (stage == Stage::kMeasure) work();
  };
}

TEST(LongStep, ThatNeverLooksUpStillLetsOthersUseTheOnlyWorker) {
  ByteBudget budget(kMebibyte);
  Gate gate;
  WorkerPool pool(1);
  Driver stuck(pool, budget), camera(pool, budget);
  stuck.Push("stuck", gate.Step());
  gate.reached.wait();
  camera.Push("frame");
  EXPECT_OK(camera.Finish());
  gate.opened.count_down();
  EXPECT_OK(stuck.Finish());
}

TEST(LongStep, EndsAtItsNextCheckpointAfterACancelAndFreesItsMemory) {
  ByteBudget budget(kMebibyte);
  WorkerPool pool(1);
  Driver stream(pool, budget);
  stream.Push("endless", InMeasure([] {
                RunningStep::NeedMemory(500'000);
                while (true) Checkpoint();
              }));
  ASSERT_TRUE(Eventually([&] { return budget.used() >= 500'000; }));
  stream->Cancel();
  EXPECT_TRUE(Eventually([&] { return budget.used() == 0; }));
  EXPECT_THAT(stream.Finish(), StatusIs(absl::StatusCode::kCancelled, ""));
}

TEST(LongStep, ManyTakeTurnsInTheSlowLaneWhileACameraGoesOn) {
  constexpr int kSlow = 8;
  ByteBudget budget(kMebibyte);
  std::atomic<int> begun = 0, running = 0, most_running = 0;
  WorkerPool pool(1);
  std::deque<Driver> slow;
  for (int i = 0; i < kSlow; ++i) {
    slow.emplace_back(pool, budget).Push("slow", InMeasure([&] {
                                           RunningStep::ExpectToBeSlow();
                                           for (++begun;; Checkpoint()) {
                                             most_running = std::max(most_running.load(), ++running);
                                             std::this_thread::sleep_for(1ms);
                                             --running;
                                           }
                                         }));
  }
  Driver camera(pool, budget);
  camera.Push("frame");
  EXPECT_OK(camera.Finish());
  EXPECT_TRUE(Eventually([&] { return begun == kSlow; }));
  for (Driver& stream : slow) stream->Cancel();
  EXPECT_EQ(most_running, 1);
}

TEST(WorkerPool, RunsAnyNumberOfBlockedTasksAtOnce) {
  constexpr int kTasks = 100;
  std::latch all_blocked(kTasks);
  std::atomic<int> done = 0;
  {
    WorkerPool pool(1);
    for (int i = 0; i < kTasks; ++i) {
      pool.Post([&] {
        const WorkerPool::Blocking blocking;
        all_blocked.arrive_and_wait();
        ++done;
      });
    }
  }
  EXPECT_EQ(done, kTasks);
}

TEST(WorkerPool, SpreadsABurstOfNewcomersOverRounds) {
  WorkerPool pool(2);
  std::map<int64_t, int> in_round;
  for (int i = 0; i < 60; ++i) ++in_round[pool.RoundForNewcomer()];
  EXPECT_THAT(in_round, testing::Each(testing::Pair(testing::Le(15), testing::Le(4))));
}

}  // namespace
}  // namespace fovea
