#include "client/cli/interrupts.h"

#include <unistd.h>

#include <chrono>
#include <csignal>

namespace fovea {
namespace {

sigset_t Interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // Under nohup it is ignored, and stays so.
  return signals;
}

}  // namespace

void BlockInterrupts() {
  const sigset_t signals = Interrupts();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

InterruptWatcher::InterruptWatcher(std::function<void()> abandon)
    : thread_([this, abandon = std::move(abandon)] { Watch(abandon); }) {}

InterruptWatcher::~InterruptWatcher() {
  done_ = true;
  pthread_kill(thread_.native_handle(), SIGINT);
  thread_.join();
}

void InterruptWatcher::Watch(const std::function<void()>& abandon) {
  const sigset_t signals = Interrupts();
  int signal = 0;
  sigwait(&signals, &signal);
  interrupted_ = !done_;
  const auto first = std::chrono::steady_clock::now();
  for (constexpr timespec kGracePeriod{.tv_sec = 3}; !done_;) {
    signal = sigtimedwait(&signals, nullptr, &kGracePeriod);
    if (signal < 0) abandon();
    if (signal > 0 && !done_ && std::chrono::steady_clock::now() - first > std::chrono::seconds(1)) _exit(128 + signal);
  }
}

}  // namespace fovea
