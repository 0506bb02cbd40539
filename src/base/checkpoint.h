// Lets long work be cancelled, and give way to other work, without knowing who runs it.
#pragma once

#include <exception>

namespace fovea {

// What Checkpoint() throws. Whoever supervises the work catches it; the work itself only has to unwind.
class WorkCancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "the work was cancelled"; }
};

// Call it every few milliseconds in a loop that may run long, with no lock held. It throws WorkCancelled if nobody
// wants the result any more, and may pause while other long work has its turn. It takes a few nanoseconds otherwise,
// and does nothing on a thread that has no Supervisor.
void Checkpoint();

// Answers the checkpoints of the thread that made it, for as long as it lives.
class Supervisor {
 public:
  Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  virtual ~Supervisor();

  // That of the calling thread, if it has one.
  static Supervisor* Current();

  virtual void OnCheckpoint() = 0;

 private:
  Supervisor* const outer_;
};

}  // namespace fovea
