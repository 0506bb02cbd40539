#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "tests/store/fixture.h"

namespace fovea {

// A write that the store has acknowledged.
struct Receipt {
  int64_t seed;
  int64_t number;
};

// Mostly small; one in 64 spans several of the store's chunks and outgrows SQLite's cache.
inline std::string SeededPayload(int64_t seed) {
  return RandomBytes(seed % 64 == 63 ? 2'500'000 : seed * 7919 % 20'000, seed);
}

// The same seed is the same request.
inline absl::StatusOr<Version> AddSeeded(Store& store, int64_t seed) {
  const std::string payload = SeededPayload(seed);
  return store.Add(Addition("lab", payload), {.request_id = std::to_string(seed)});
}

// A copy of this process that adds the seeds from `first` on, `count` of them or until one fails. Its exit code is the
// code of its last status.
class WriterProcess {
 public:
  WriterProcess(Store store, int64_t first, int64_t count, const std::function<void()>& prepare = [] {}) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0 || (id_ = fork()) < 0) throw std::runtime_error("cannot start a writer");
    if (id_ == 0) {
      close(ends[0]);
      prepare();
      for (int64_t seed = first; seed < first + count; ++seed) {
        const absl::StatusOr<Version> added = AddSeeded(store, seed);
        if (!added.ok()) _exit(added.status().raw_code());
        const Receipt receipt{seed, added->id.number};
        if (write(ends[1], &receipt, sizeof receipt) < 0) break;
      }
      _exit(0);
    }
    close(ends[1]);
    pipe_ = ends[0];
  }
  WriterProcess(const WriterProcess&) = delete;
  ~WriterProcess() {
    Kill();
    Wait();
    close(pipe_);
  }

  // False once the writer has ended.
  bool AwaitReceipt() {
    Receipt receipt{};
    if (read(pipe_, &receipt, sizeof receipt) != sizeof receipt) return false;
    receipts_.push_back(receipt);
    return true;
  }

  void Kill() const {
    if (id_ > 0) kill(id_, SIGKILL);
  }

  // kCancelled if it was killed.
  Code Wait() {
    while (AwaitReceipt()) {
    }
    if (id_ > 0) waitpid(std::exchange(id_, 0), &status_, 0);
    return WIFEXITED(status_) ? static_cast<Code>(WEXITSTATUS(status_)) : Code::kCancelled;
  }

  const std::vector<Receipt>& receipts() const { return receipts_; }

 private:
  pid_t id_ = 0;
  int pipe_ = -1;
  int status_ = 0;
  std::vector<Receipt> receipts_;
};

// The model has these versions, each whole, and no others.
inline void ExpectExactly(const Store& store, const std::vector<Receipt>& receipts) {
  std::vector<int64_t> numbers;
  for (const auto& [seed, number] : receipts) {
    EXPECT_TRUE(PayloadOf(store, fmt::format("lab@{}", number)) == SeededPayload(seed)) << "version " << number;
    numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  EXPECT_EQ(NumbersOf(store, "lab"), numbers);
  ASSERT_OK_AND_ASSIGN(const Model model, store.GetModel("lab"));
  EXPECT_EQ(model.version_count, std::ssize(numbers));
  EXPECT_THAT(model.aliases, ElementsAre(Pair("default", numbers.back())));
}

}  // namespace fovea
