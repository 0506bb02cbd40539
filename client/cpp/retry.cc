#include "fovea/client/retry.h"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr std::chrono::seconds kLongAttempt(10);
constexpr int kMaxOutages = 4;

}  // namespace

void RetryPolicy::set_seconds(double seconds) {
  const std::lock_guard lock(mutex_);
  seconds_ = seconds;
}

double RetryPolicy::seconds() const {
  const std::lock_guard lock(mutex_);
  return seconds_;
}

void RetryPolicy::set_listener(std::function<void(const std::string&)> listener) {
  const std::lock_guard lock(mutex_);
  listener_ = std::move(listener);
}

void RetryPolicy::Interrupt() {
  std::unique_lock lock(mutex_);
  std::stop_source interrupted = std::exchange(interruption_, {});
  lock.unlock();
  interrupted.request_stop();
}

std::stop_token RetryPolicy::interruption() const {
  const std::lock_guard lock(mutex_);
  return interruption_.get_token();
}

// A proxy that loses its server resets the stream or ends it without a status, which gRPC reports under other codes.
bool IsOutage(const absl::Status& status) {
  if (absl::IsUnavailable(status)) return true;
  if (!absl::IsCancelled(status) && !absl::IsInternal(status) && !absl::IsUnknown(status)) return false;
  return std::ranges::any_of(std::array{"Received RST_STREAM", "Stream removed", "No status received"},
                             [&](const char* text) { return Message(status).find(text) != std::string_view::npos; });
}

bool IsIdleTimeout(const absl::Status& status) {
  return absl::IsDeadlineExceeded(status) && Message(status).find("--idle-seconds") != std::string_view::npos;
}

bool IsServerFull(const absl::Status& status) {
  return absl::IsResourceExhausted(status) && Message(status).find("try again later") != std::string_view::npos;
}

Retry::Retry(Connection connection, bool was_admitted)
    : connection_(std::move(connection)),
      interrupted_(connection_.patience().interruption()),
      was_admitted_(was_admitted) {}

bool Retry::Again(const absl::Status& result) {
  using std::chrono::milliseconds;
  RetryPolicy& policy = connection_.patience();
  std::unique_lock lock(policy.mutex_);
  policy.reached_ = policy.reached_ || result.ok() || !connection_.FailsToConnect();
  // In an outage the servers that are left may be full for a while.
  const bool transient = IsOutage(result) || ((attempts_ > 0 || was_admitted_) && absl::IsResourceExhausted(result));
  const auto now = std::chrono::steady_clock::now();
  // An attempt that ran for long, as a fit does, has met another outage.
  if (now - attempt_began_ > kLongAttempt && !connection_.FailsToConnect() && ++outages_ <= kMaxOutages) attempts_ = 0;
  if (attempts_ == 0) give_up_ = now + milliseconds(static_cast<int64_t>(1000 * policy.seconds_));
  if (!transient || !policy.reached_ || now >= give_up_) return false;
  if (attempts_ == 0 && policy.listener_) {
    policy.listener_(fmt::format("trying again for up to {:g} s: {}", policy.seconds_, Message(result)));
  }
  // The backoff has jitter, so that the clients of a lost server do not all come back at once.
  const int longest = 25 << std::min(attempts_++, 5);
  const milliseconds pause(longest / 2 + std::random_device("getentropy")() % (longest / 2));
  attempt_began_ = now + pause;
  policy.pauses_.wait_for(lock, interrupted_, pause, [] { return false; });
  return !interrupted_.stop_requested();
}

}  // namespace fovea
