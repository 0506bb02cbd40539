#include "src/runtime/stream.h"

#include <random>

#include "tests/runtime/stream_driver.h"

namespace fovea {
namespace {

TEST(Stream, LetsOthersRunBetweenTheSlicesOfAJobAndCancelsThere) {
  struct EndlessJob : Job {
    bool has_more_to_measure() const override { return true; }
    absl::Status Update(Answers& /*answers*/) override { return absl::InternalError("it was not finished"); }
  };
  ByteBudget budget(kMebibyte);
  WorkerPool pool(1);
  Driver endless(pool, budget);
  endless->Push(MakeInput([] { return OneJob(std::make_unique<EndlessJob>()); }), 0);
  Driver other(pool, budget);
  other.Push("a");
  EXPECT_OK(other.Finish());
  EXPECT_THAT(other.answers, ElementsAre("a"));
  EXPECT_EQ(endless->Result(), std::nullopt);
  endless->Cancel();  // Else the pool would never stop.
}

TEST(Stream, RunsOrderedStepsInOrderWhateverTheOthersTake) {
  ByteBudget budget(kMebibyte);
  WorkerPool pool(4);
  Driver stream(pool, budget);
  std::array<int, 7> done{};  // Not atomic: ThreadSanitizer checks that each ordered step excludes itself.
  std::mt19937 random(1);
  std::vector<std::string> expected;
  for (int i = 0; i < 400; ++i) {
    expected.push_back(std::to_string(i));
    stream.Push(expected.back(), [&done, i, pause = std::chrono::microseconds(random() % 300)](Stage stage) {
      const bool parallel = stage == Stage::kPrepare || stage == Stage::kGather || stage == Stage::kMeasure;
      if (parallel) return std::this_thread::sleep_for(pause);
      EXPECT_EQ(done.at(static_cast<int>(stage))++, i);
    });
  }
  EXPECT_OK(stream.Finish());
  EXPECT_EQ(stream.answers, expected);
  EXPECT_EQ(budget.used(), 0);
}

TEST(Stream, MeasuresOnAllWorkersAtOnce) {
  ByteBudget budget(kMebibyte);
  std::latch all_measuring(3);
  WorkerPool pool(3);
  Driver stream(pool, budget);
  for (const char* name : {"a", "b", "c"}) {
    stream.Push(name, [&](Stage stage) {
      if (stage == Stage::kMeasure) all_measuring.arrive_and_wait();
    });
  }
  EXPECT_OK(stream.Finish());
  EXPECT_THAT(stream.answers, ElementsAre("a", "b", "c"));
}

TEST(Stream, GathersAheadOfASlowJobButMeasuresOnlyAfterIt) {
  ByteBudget budget(kMebibyte);
  std::latch others_gathered(3);
  std::atomic<bool> first_gathered = false;
  WorkerPool pool(2);
  Driver stream(pool, budget);
  stream.Push("a", [&](Stage stage) {
    if (stage != Stage::kGather) return;
    others_gathered.wait();
    first_gathered = true;
  });
  for (const char* name : {"b", "c", "d"}) {
    stream.Push(name, [&](Stage stage) {
      if (stage == Stage::kGather) others_gathered.count_down();
      EXPECT_TRUE(stage != Stage::kMeasure || first_gathered);
    });
  }
  EXPECT_OK(stream.Finish());
  EXPECT_THAT(stream.answers, ElementsAre("a", "b", "c", "d"));
}

TEST(Stream, HoldsBackAnInputThatWaitsForEarlierJobs) {
  ByteBudget budget(kMebibyte);
  int updated = 0;
  WorkerPool pool(4);
  Driver stream(pool, budget);
  for (int i = 0; i < 3; ++i) {
    stream.Push("earlier", [&](Stage stage) {
      if (stage == Stage::kMeasure) std::this_thread::sleep_for(5ms);
      if (stage == Stage::kUpdate) ++updated;
    });
  }
  stream->Push(MakeInput([&] { return OneJob(MakeAnswerJob(std::to_string(updated))); }, true), 0);
  EXPECT_OK(stream.Finish());
  EXPECT_EQ(stream.answers.back(), "3");
}

TEST(Stream, TakesTurnsWithABusyOne) {
  ByteBudget budget(kMebibyte);
  std::atomic<int> busy_done = 0;
  WorkerPool pool(1);
  Driver busy(pool, budget);
  Driver other(pool, budget);
  Gate gate;
  busy.Push("first", gate.Step());
  for (int i = 0; i < 30; ++i) {
    busy.Push("busy", [&](Stage stage) {
      if (stage == Stage::kMeasure) std::this_thread::sleep_for(2ms);
      if (stage == Stage::kUpdate) ++busy_done;
    });
  }
  other.Push("other", [&](Stage) { EXPECT_LE(busy_done, 1); });
  gate.opened.count_down();
  EXPECT_OK(other.Finish());
  EXPECT_OK(busy.Finish());
}

TEST(Stream, SitsOutRoundsAfterALongStep) {
  ByteBudget budget(kMebibyte);
  std::atomic<int> light_slices = 0;
  struct LightJob : Job {
    std::atomic<int>& slices;
    explicit LightJob(std::atomic<int>& count) : slices(count) {}
    void Measure() override { ++slices; }
    bool has_more_to_measure() const override { return true; }
    absl::Status Update(Answers& /*answers*/) override { return absl::OkStatus(); }
  };
  WorkerPool pool(1);
  Driver light(pool, budget);
  Driver heavy(pool, budget);
  light->Push(MakeInput([&] { return OneJob(std::make_unique<LightJob>(light_slices)); }), 0);
  int before = 0;
  heavy.Push("heavy", [&](Stage stage) {
    if (stage == Stage::kPrepare) before = light_slices;
    // A hundred milliseconds of CPU time are twelve rounds.
    for (const std::clock_t start = std::clock();
         stage == Stage::kPrepare && std::clock() - start < CLOCKS_PER_SEC / 10;) {
    }
    if (stage != Stage::kPlan) return;
    EXPECT_GE(light_slices - before, 10);
  });
  EXPECT_OK(heavy.Finish());
  light->Cancel();
}

TEST(Stream, ThoseThatStallLeaveRoomInTheBudget) {
  ByteBudget budget(10 * kMebibyte);
  Gate gate;
  WorkerPool pool(1);
  Driver blocker(pool, budget);
  blocker.Push("blocker", gate.Step());
  gate.reached.wait();
  std::deque<Driver> stalled;
  for (int i = 0; i < 12; ++i) {
    Driver& stream = stalled.emplace_back(pool, budget, /*max_bytes=*/4 * kMebibyte);
    while (stream->WantsInput()) stream.Push("", [](Stage) {}, Role::kRequired, 10'000);
  }
  EXPECT_LT(budget.used(), 9.5 * kMebibyte);
  gate.opened.count_down();
}

TEST(Stream, SkipsToTheLatestFrame) {
  ByteBudget budget(kMebibyte);
  Gate gate;
  WorkerPool pool(1);
  Driver stream(pool, budget);
  stream.Push("0", gate.Step(), Role::kWholeFrame);
  gate.reached.wait();
  const auto nothing = [](Stage) {};
  stream.Push("1", nothing, Role::kDeltaFrame, 500'000);
  stream.Push("note");
  stream.Push("2", nothing, Role::kWholeFrame, 500'000);
  stream.Push("3", nothing, Role::kWholeFrame);
  stream.Push("4", nothing, Role::kDeltaFrame);
  stream.Push("5", nothing, Role::kDeltaFrame);
  stream.Push("end");
  EXPECT_LT(budget.used(), 20'000);
  gate.opened.count_down();
  EXPECT_OK(stream.Finish());
  EXPECT_THAT(stream.answers, ElementsAre("0", "1 dropped", "note", "2 dropped", "3 stale", "4 stale", "5", "end"));
}

TEST(Stream, StopsWorkAndInputWhenNobodyReadsAndThenLosesNothing) {
  ByteBudget budget(1000 * kMebibyte);
  WorkerPool pool(2);
  Driver stream(pool, budget, /*max_bytes=*/kMebibyte);
  size_t pushed = 0;
  for (int round = 0; round < 50; ++round) {
    for (; stream->WantsInput(); ++pushed) stream.Push(std::string(50'000, 'x'), [](Stage) {}, Role::kRequired, 50'000);
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_LT(budget.used(), kMebibyte + 60'000);
  EXPECT_OK(stream.Finish());
  EXPECT_EQ(stream.answers.size(), pushed);
}

TEST(Stream, GoesOnOneMessageAtATimeWhenOthersHoldTheWholeBudget) {
  ByteBudget budget(1000);
  const ByteBudget::Lease others(budget, 1000);
  WorkerPool pool(2);
  Driver stream(pool, budget);
  for (int i = 0; i < 20; ++i) {
    stream.Await([&] {
      stream.Collect();
      return stream->WantsInput();
    });
    stream.Push("large", [](Stage) {}, Role::kRequired, 10 * kMebibyte);
    EXPECT_FALSE(stream->WantsInput());
  }
  EXPECT_OK(stream.Finish());
  EXPECT_EQ(stream.answers.size(), 20);
}

TEST(Stream, EndsAfterTheEarlierAnswersWhenAStepThrows) {
  for (const Stage failing :
       {Stage::kUnpack, Stage::kPrepare, Stage::kPlan, Stage::kGather, Stage::kMeasure, Stage::kUpdate}) {
    ByteBudget budget(kMebibyte);
    WorkerPool pool(3);
    Driver stream(pool, budget);
    stream.Push("before", [](Stage) { std::this_thread::sleep_for(1ms); });
    stream.Push("bad", [failing](Stage stage) {
      if (stage == failing) throw std::runtime_error("broken");
    });
    stream.Push("after");
    EXPECT_THAT(stream.Finish(), StatusIs(absl::StatusCode::kInternal, "broken"));
    EXPECT_THAT(stream.answers, ElementsAre("before"));
  }
}

TEST(Stream, StartsNoStepAfterACancel) {
  ByteBudget budget(kMebibyte);
  Gate gate;
  {
    WorkerPool pool(1);
    Driver stream(pool, budget);
    stream.Push("running", gate.Step());
    stream.Push("waiting", [](Stage) { ADD_FAILURE(); });
    gate.reached.wait();
    stream->Cancel();
    EXPECT_THAT(*stream->Result(), StatusIs(absl::StatusCode::kCancelled, ""));
    gate.opened.count_down();
  }
  EXPECT_EQ(budget.used(), 0);
}

TEST(Stream, ManyClientsThatCancelAtRandomLeaveNothingBehind) {
  ByteBudget budget(100'000);
  {
    WorkerPool pool(3);
    std::vector<std::jthread> clients;
    for (unsigned seed = 0; seed < 6; ++seed) {
      clients.emplace_back([&pool, &budget, seed] {
        std::mt19937 random(seed);
        for (int round = 0; round < 60; ++round) {
          Driver stream(pool, budget, 30'000);
          const size_t count = random() % 25;
          for (size_t i = 0; i < count; ++i) {
            stream.Await([&] {
              stream.Collect();
              return stream->WantsInput();
            });
            stream.Push(
                std::to_string(i), [](Stage) { std::this_thread::yield(); }, static_cast<Role>(random() % 3),
                static_cast<int64_t>(random() % 20'000));
          }
          const bool cancel = random() % 2 == 0;
          if (cancel) stream->Cancel();
          EXPECT_EQ(stream.Finish().ok(), !cancel);
          EXPECT_TRUE(cancel || stream.answers.size() == count);
          for (size_t i = 0; i < stream.answers.size(); ++i) EXPECT_EQ(std::stoul(stream.answers[i]), i);
        }
      });
    }
  }
  EXPECT_EQ(budget.used(), 0);
}

}  // namespace
}  // namespace fovea
