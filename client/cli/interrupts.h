#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace fovea {

// Call it before any thread starts, so that all inherit the mask and only an InterruptWatcher sees the signals.
void BlockInterrupts();

// Turns SIGINT, SIGTERM and SIGHUP into a request to finish. If the command still runs some seconds later, it calls
// `abandon`. Another signal ends the program, unless it comes at once: `timeout` and shells send theirs twice.
class InterruptWatcher {
 public:
  explicit InterruptWatcher(std::function<void()> abandon);
  ~InterruptWatcher();

  const std::atomic<bool>& interrupted() const { return interrupted_; }

 private:
  void Watch(const std::function<void()>& abandon);

  std::atomic<bool> interrupted_ = false;
  std::atomic<bool> done_ = false;
  std::thread thread_;
};

}  // namespace fovea
