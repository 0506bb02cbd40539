// Lets long work be cancelled, and give way to other work, without knowing who runs it.
#pragma once

#include <exception>
#include <utility>

namespace fovea {

// What Checkpoint() throws. Whoever supervises the work catches it; the work itself only has to unwind.
class WorkCancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "the work was cancelled"; }
};

// Answers the checkpoints of the thread that made it, for as long as it lives.
class Supervisor {
 public:
  Supervisor() : outer_(std::exchange(current_, this)) {}
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  virtual ~Supervisor() { current_ = outer_; }

  // That of the calling thread, if it has one.
  static Supervisor* Current() { return current_; }

  virtual void OnCheckpoint() = 0;

 private:
  static inline thread_local Supervisor* current_ = nullptr;
  Supervisor* const outer_;
};

// Call it every few milliseconds in a loop that may run long, with no lock held. It throws WorkCancelled if nobody
// wants the result any more, and may pause while other long work has its turn. It takes a few nanoseconds otherwise,
// and does nothing on a thread that has no Supervisor.
inline void Checkpoint() {
  if (Supervisor::Current() != nullptr) Supervisor::Current()->OnCheckpoint();
}

}  // namespace fovea
