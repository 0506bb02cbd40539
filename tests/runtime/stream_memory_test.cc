#include "src/runtime/running_step.h"
#include "tests/runtime/stream_driver.h"
#include "tests/support/eventually.h"

namespace fovea {
namespace {

void PushWithState(Driver& stream, int64_t state) {
  stream->Push(MakeInput([state] {
                 auto job = std::make_unique<ScriptedJob>();
                 job->state = state;
                 return OneJob(std::move(job));
               }),
               0);
}

// The answer, or else how the stream ended.
absl::Status AwaitOneAnswer(Driver& stream) {
  const size_t before = stream.answers.size();
  stream.Await([&] {
    stream.Collect();
    return stream.answers.size() > before || stream->Result();
  });
  return stream->Result().value_or(absl::OkStatus());
}

TEST(StreamState, IsAdmittedWhileItFitsAndGoesWithItsStream) {
  ByteBudget budget(80 * kMebibyte);
  WorkerPool pool(2);
  std::deque<Driver> streams;
  const auto add_stream = [&] {
    PushWithState(streams.emplace_back(pool, budget), 20 * kMebibyte);
    return AwaitOneAnswer(streams.back());
  };
  for (int i = 0; i < 3; ++i) EXPECT_OK(add_stream());
  EXPECT_THAT(add_stream(), StatusIs(absl::StatusCode::kResourceExhausted, "try again later"));
  PushWithState(streams[1], 20 * kMebibyte);
  EXPECT_OK(AwaitOneAnswer(streams[1]));

  streams.pop_front();
  ASSERT_TRUE(Eventually([&] { return budget.used() < 41 * kMebibyte; }));
  EXPECT_OK(add_stream());
  PushWithState(streams.back(), kMebibyte);
  EXPECT_OK(AwaitOneAnswer(streams.back()));
  EXPECT_EQ(budget.used() / kMebibyte, 41);
}

TEST(JobMemory, LargeJobsWaitForEachOtherAndOnePastTheWholeBudgetStillRuns) {
  ByteBudget budget(400 * kMebibyte);
  std::atomic<int> decoded = 0, most_decoded = 0;
  WorkerPool pool(4);
  std::deque<Driver> streams;
  for (int i = 0; i < 3; ++i) {
    Driver& stream = streams.emplace_back(pool, budget);
    for (int still = 0; still < 5; ++still) {
      stream.Push("still", [&](Stage stage) {
        if (stage == Stage::kUpdate) --decoded;
        if (stage != Stage::kPrepare) return;
        RunningStep::NeedMemory(1000 * kMebibyte);
        most_decoded = std::max(most_decoded.load(), ++decoded);
        std::this_thread::sleep_for(1ms);
      });
    }
  }
  for (Driver& stream : streams) {
    EXPECT_OK(stream.Finish());
    EXPECT_EQ(stream.answers.size(), 5);
  }
  EXPECT_EQ(most_decoded, 1);
}

TEST(JobMemory, AnOverdraftHoldsUpNeitherNewCallsNorSmallFramesAndAWaitEndsWithACancel) {
  ByteBudget budget(400 * kMebibyte);
  Gate gate;
  WorkerPool pool(1);
  Driver huge(pool, budget), next_huge(pool, budget), camera(pool, budget);
  const auto needs = [](int64_t mebibytes, std::function<void(Stage)> then) {
    return
        [=](Stage stage) { stage == Stage::kPrepare ? RunningStep::NeedMemory(mebibytes * kMebibyte) : then(stage); };
  };
  huge.Push("huge", needs(1000, gate.Step()));
  gate.reached.wait();
  next_huge.Push("huge", needs(1000, [](Stage stage) { EXPECT_EQ(stage, Stage::kUnpack); }));
  EXPECT_TRUE(budget.HasRoom());
  camera.Push("frame", needs(8, [](Stage) {}));
  EXPECT_OK(camera.Finish());
  next_huge->Cancel();
  EXPECT_TRUE(Eventually([&] { return !next_huge->IsWorking(); }));
  gate.opened.count_down();
  EXPECT_OK(huge.Finish());
}

TEST(StreamQueue, RefusesAFirstMessageWhenAllQueuesAreFarPastTheBudget) {
  ByteBudget budget(kMebibyte);
  const ByteBudget::Lease others(budget, 300 * kMebibyte);
  WorkerPool pool(1);
  Driver stream(pool, budget);
  stream.Push("large", [](Stage) {}, Role::kRequired, 10 * kMebibyte);
  EXPECT_THAT(stream.Finish(), StatusIs(absl::StatusCode::kResourceExhausted, "try again later"));
}

}  // namespace
}  // namespace fovea
