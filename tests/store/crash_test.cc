#include <sys/resource.h>

#include <list>
#include <thread>

#include "tests/store/writer_process.h"

namespace fovea {
namespace {

using Clock = std::chrono::steady_clock;

void SleepUpTo(Clock::duration longest, std::mt19937& random) {
  std::this_thread::sleep_for(longest * std::uniform_real_distribution<>()(random));
}

// Each writer starts with the request that the one before was killed in, as a client that retries would.
TEST_P(StoreTest, LosesNothingToTwoHundredKills) {
  std::mt19937 random(1);
  std::vector<Receipt> receipts;
  int committed_unheard = 0;
  for (int round = 0; round < 200; ++round) {
    WriterProcess writer(Reopen(), std::ssize(receipts), 1'000'000);
    ASSERT_TRUE(writer.AwaitReceipt());
    const Clock::time_point start = Clock::now();
    ASSERT_TRUE(writer.AwaitReceipt());
    SleepUpTo(Clock::now() - start, random);  // About one write, on any disk.
    writer.Kill();
    ASSERT_EQ(writer.Wait(), Code::kCancelled);
    receipts.insert(receipts.end(), writer.receipts().begin(), writer.receipts().end());
    if (round % 2 == 0) continue;  // Then it is the next writer that recovers, and not a reader.

    ASSERT_OK_AND_ASSIGN(const LoadedVersion latest, Reopen().Load(Reference("lab")));
    const int64_t unheard = latest.version.id.number - receipts.back().number;
    ASSERT_THAT(unheard, testing::AnyOf(0, 1));
    ASSERT_TRUE(latest.payload == SeededPayload(receipts.back().seed + unheard));
    committed_unheard += static_cast<int>(unheard);
  }
  Store store = Reopen();
  ASSERT_OK_AND_ASSIGN(const Version last, AddSeeded(store, std::ssize(receipts)));
  receipts.push_back({std::ssize(receipts), last.id.number});
  ExpectExactly(store, receipts);
  RecordProperty("versions", static_cast<int>(receipts.size()));
  RecordProperty("committed_but_unheard_of_100", committed_unheard);
}

TEST_P(StoreTest, FourProcessesWriteAtOnce) {
  std::list<WriterProcess> writers;
  for (int i = 0; i < 4; ++i) writers.emplace_back(Reopen(), 25 * i, 25);
  std::vector<Receipt> receipts;
  for (WriterProcess& writer : writers) {
    EXPECT_EQ(writer.Wait(), Code::kOk);
    receipts.insert(receipts.end(), writer.receipts().begin(), writer.receipts().end());
  }
  ASSERT_EQ(receipts.size(), 100);
  ExpectExactly(Reopen(), receipts);
}

TEST_P(StoreTest, FourProcessesThatRepeatEachOtherMakeEachVersionOnce) {
  std::list<WriterProcess> writers;
  for (int i = 0; i < 4; ++i) writers.emplace_back(Reopen(), 0, 20);
  for (WriterProcess& writer : writers) EXPECT_EQ(writer.Wait(), Code::kOk);
  for (const WriterProcess& writer : writers) ExpectExactly(Reopen(), writer.receipts());
}

TEST_P(StoreTest, OfThreadsWithOneEtagOneWins) {
  Store store = Reopen();
  ASSERT_OK(store.Add(Addition("lab")));
  const WriteGuard guard{.etag = store.GetModel("lab")->etag};
  std::array<Code, 4> codes{};
  {
    std::vector<std::jthread> threads;
    for (Code& code : codes) threads.emplace_back([&] { code = store.Add(Addition("lab"), guard).status().code(); });
  }
  EXPECT_THAT(codes, testing::UnorderedElementsAre(Code::kOk, Code::kAborted, Code::kAborted, Code::kAborted));
}

TEST(StateFolder, FourProcessesMakeItAtOnce) {
  for (int round = 0; round < 10; ++round) {
    const ScratchFolder scratch;
    const auto open = [&] { return Store(StateFolderDatabase(scratch / "a/b/state")); };
    const Clock::time_point start = Clock::now() + std::chrono::milliseconds(20);
    std::list<WriterProcess> writers;
    for (int i = 0; i < 4; ++i) writers.emplace_back(open(), i, 1, [&] { std::this_thread::sleep_until(start); });
    std::vector<Receipt> receipts;
    for (WriterProcess& writer : writers) {
      ASSERT_EQ(writer.Wait(), Code::kOk);
      receipts.push_back(writer.receipts().at(0));
    }
    ExpectExactly(open(), receipts);
  }
}

TEST(StateFolder, SurvivesAKillWhileItIsMade) {
  std::mt19937 random(2);
  Clock::duration making{};
  for (int round = 0; round < 25; ++round) {
    const ScratchFolder scratch;
    const auto open = [&] { return Store(StateFolderDatabase(scratch / "state")); };
    WriterProcess writer(open(), 1, 1);
    const Clock::time_point start = Clock::now();
    if (round == 0 && writer.AwaitReceipt()) making = Clock::now() - start;
    SleepUpTo(making, random);
    writer.Kill();
    writer.Wait();
    Store store = open();
    ASSERT_OK(AddSeeded(store, 1));
    ExpectExactly(store, {{1, 1}});
  }
}

// The limit on a file's size rises by less than a page, so that writes fail at every stage, creation included.
TEST(StateFolder, LosesNothingOnAFullDisk) {
  const ScratchFolder scratch;
  const auto open = [&] { return Store(StateFolderDatabase(scratch / "state")); };
  std::vector<Receipt> receipts;
  for (rlim_t room = 0; room < 300'000; room += 3000) {
    WriterProcess writer(open(), std::ssize(receipts), 1000, [room] {
      std::signal(SIGXFSZ, SIG_IGN);
      const rlimit limit{room, room};
      setrlimit(RLIMIT_FSIZE, &limit);
    });
    ASSERT_EQ(writer.Wait(), Code::kResourceExhausted) << room;
    receipts.insert(receipts.end(), writer.receipts().begin(), writer.receipts().end());
    if (!receipts.empty()) ExpectExactly(open(), receipts);
  }
  EXPECT_GT(receipts.size(), 10);
  EXPECT_OK(open().Add(Addition("lab")));
}

}  // namespace
}  // namespace fovea
