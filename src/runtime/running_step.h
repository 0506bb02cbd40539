#pragma once

#include <functional>
#include <stop_token>

#include "src/base/checkpoint.h"
#include "src/runtime/byte_budget.h"

namespace fovea {

// The step of a job that the calling thread runs for a Stream. It answers the step's checkpoints. Outside a step the
// static functions do nothing; within one they may wait and throw, as Checkpoint() does.
class RunningStep final : public Supervisor {
 public:
  // Declares the memory that the job needs from now until it is done, and waits until the budget has that much.
  static void NeedMemory(int64_t bytes);

  // For work that is about to take long and has no checkpoints, such as decoding a large still.
  static void ExpectToBeSlow();

  struct Options {
    std::stop_token cancelled;
    ByteBudget& budget;
    ByteBudget::Lease& job_memory;
    bool has_state;                       // The stream was admitted with its state, so its small jobs never wait.
    std::function<bool()> is_oldest_job;  // Of its stream. It then depends on no other.
  };
  explicit RunningStep(Options options) : options_(std::move(options)) {}

 private:
  void OnCheckpoint() override;
  void AwaitMemory(int64_t bytes);
  void ThrowIfCancelled() const;

  const Options options_;
};

}  // namespace fovea
