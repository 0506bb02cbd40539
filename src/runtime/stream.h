#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include "fovea/base/limits.h"
#include "src/runtime/byte_budget.h"
#include "src/runtime/job.h"
#include "src/runtime/stream_meter.h"
#include "src/runtime/worker_pool.h"

namespace fovea {

// Runs one client's inputs on the shared workers and hands their answers back in order. One stream can fill all
// workers, and several take turns; one whose turn was long sits out rounds to make up for it. No method blocks, and all
// are thread-safe.
//
// A transport pushes inputs while WantsInput(), pops answers as fast as its client takes them, and closes once there is
// a Result(). A client that does not read thus stops the work, and then the input: this backpressure bounds the memory.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  struct Options {
    WorkerPool* pool = nullptr;
    ByteBudget* budget = nullptr;        // Shared by all streams. When it is spent, each goes on one message at a time.
    int64_t max_bytes = 64 * kMebibyte;  // Of inputs and answers together. Less as the budget runs low.
    StreamMeter* meter = &StreamMeter::Silent();
    // Called from a worker, with no lock held, when WantsInput(), PopAnswer() or Result() may have changed.
    std::function<void()> on_progress;
    std::shared_ptr<void> state;  // What the inputs and jobs point to; it outlives them.
  };

  // Must be owned by a shared_ptr. The pool, the budget and the meter must outlive it.
  explicit Stream(Options options) : options_(std::move(options)) {}
  ~Stream();

  // True whenever the stream is empty, so that a message of any legal size gets in.
  bool WantsInput() const;

  // Ends the stream instead if the messages of all streams have gone far past the budget, and its state does not cover
  // this one.
  void Push(std::unique_ptr<Input> input, int64_t bytes);

  // No more input comes. The stream answers what it has and ends with `status`. Only the first call counts.
  void Close(absl::Status status);

  // Ends the stream now. Steps that are running end at their next checkpoint, and no other starts.
  void Cancel();

  std::optional<std::string> PopAnswer();

  // Whether a worker has it, or it waits for one. If not, it waits for its client.
  bool IsWorking() const;

  // How the stream ended, once its last answer has been popped.
  std::optional<absl::Status> Result() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  struct Waiting {
    std::unique_ptr<Input> input;
    ByteBudget::Lease lease;
    Clock::time_point arrival;
    Input::Freshness freshness = Input::Freshness::kFresh;
  };
  struct Started {
    std::unique_ptr<Job> job;
    ByteBudget::Lease lease;
    Clock::time_point arrival;
    ByteBudget::Lease job_memory;
    bool dropped = false;
    Stage next = Stage::kPrepare;
    bool running = false;
  };
  struct Ready {
    std::string answer;
    ByteBudget::Lease lease;
  };

  void TakeTurn();
  void UnpackNext(Lock& lock);
  bool RunStep(Started& started, Lock& lock);
  template <typename Step>
  absl::Status RunUnlocked(Stage stage, const Started* started, ByteBudget::Lease& job_memory, Lock& lock, Step step);
  absl::Status CountState(const Started& started);
  void ReportProgress(Lock& lock);

  int64_t Allowance() const;
  bool CanUnpack() const;
  std::pair<Started*, int> FindRunnable();  // The oldest such job, if any, and how many there are.
  void RequestTurns();
  void DropReplacedFrames();
  void ChooseNextFrame();
  void DiscardWaiting();
  void DiscardStartedIfFailed();
  void Fail(absl::Status status);

  const Options options_;
  mutable std::mutex mutex_;
  std::deque<Waiting> waiting_;
  std::deque<Started> started_;
  std::deque<Ready> ready_;
  size_t chosen_ = 0;  // The first so many waiting inputs lead up to the frame to analyse next, and stay as they are.
  ByteBudget::Lease state_;          // For the latest Job::state_bytes().
  ByteBudget::Lease state_message_;  // Room for the one message that the stream may always have.
  std::stop_source failing_;
  int64_t input_bytes_ = 0;
  int64_t answer_bytes_ = 0;
  int64_t next_round_ = 0;
  int queued_turns_ = 0;
  int running_turns_ = 0;
  bool unpacking_ = false;
  bool failed_ = false;  // No further step may start.
  std::optional<absl::Status> ending_;
};

}  // namespace fovea
