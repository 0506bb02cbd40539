// None of these steps ends by itself, so a fault shows as a hang and not as a time.
#include <pthread.h>
#include <sys/resource.h>

#include <fstream>

#include "src/runtime/running_step.h"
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

// While it lives, a new thread needs this much memory. By default none can start, as at a container's limit on them.
class HugeStacks {
 public:
  explicit HugeStacks(size_t bytes = size_t{1} << 60) {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, bytes);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);
  }
  HugeStacks(const HugeStacks&) = delete;
  HugeStacks& operator=(const HugeStacks&) = delete;
  ~HugeStacks() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_{};
};

TEST(WorkerPool, WorksWithFewerThreadsThanItAskedFor) {
  constexpr int64_t kStackBytes = 256 * kMebibyte;
  const HugeStacks stacks(kStackBytes);
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmData:";) continue;
  rlim_t kibibytes = 0;
  ASSERT_TRUE(status >> kibibytes);
  rlimit usual{};
  getrlimit(RLIMIT_DATA, &usual);
  const rlimit three_threads{1024 * kibibytes + 3 * kStackBytes + kStackBytes / 2, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_DATA, &three_threads), 0);
  std::atomic<int> done = 0;
  {
    WorkerPool pool(8);
    EXPECT_THROW(std::jthread([] {}), std::system_error);
    for (int i = 0; i < 20; ++i) pool.Post([&] { ++done; });
  }
  setrlimit(RLIMIT_DATA, &usual);
  EXPECT_EQ(done, 20);
}

TEST(WorkerPool, GivesABlockedTaskAPlaceAgainWhenNoThreadCanStart) {
  std::atomic<int> done = 0;
  WorkerPool pool(1);
  const HugeStacks limit;
  ASSERT_THROW(std::jthread([] {}), std::system_error);
  pool.Post([&] {
    {
      const WorkerPool::Blocking blocking;
      pool.Post([&] { ++done; });
    }
    ++done;
  });
  EXPECT_TRUE(Eventually([&] { return done == 2; }));
}

TEST(LongStep, ThatWaitsForMemoryIsRefusedRatherThanKeepTheLastThread) {
  ByteBudget budget(kMebibyte);
  const std::optional<ByteBudget::Lease> taken = budget.TryLeaseForJob(2 * kMebibyte, /*may_overdraw=*/true);
  WorkerPool pool(1);
  const HugeStacks limit;
  Driver large(pool, budget), camera(pool, budget);
  large.Push("large", InMeasure([&] {
               camera.Push("frame");
               RunningStep::NeedMemory(2 * kMebibyte);
             }));
  EXPECT_THAT(large.Finish(), StatusIs(absl::StatusCode::kResourceExhausted, "try again later"));
  EXPECT_OK(camera.Finish());
}

TEST(WorkerPool, SpreadsABurstOfNewcomersOverRounds) {
  WorkerPool pool(2);
  std::map<int64_t, int> in_round;
  for (int i = 0; i < 60; ++i) ++in_round[pool.RoundForNewcomer()];
  EXPECT_THAT(in_round, testing::Each(testing::Pair(testing::Le(15), testing::Le(4))));
}

}  // namespace
}  // namespace fovea
