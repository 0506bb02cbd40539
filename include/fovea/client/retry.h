// Retrying while a server is killed, restarted or briefly without its database.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>

#include "fovea/client/connection.h"

namespace fovea {

// How the calls of one Connection and its copies try again. Thread-safe.
class RetryPolicy {
 public:
  // How long one outage may last. With 0 the first one ends a call.
  void set_seconds(double seconds);
  double seconds() const;

  // The listener is called once for each outage, with a line to show the user.
  void set_listener(std::function<void(const std::string&)> listener);

  // Makes the retries in progress give up.
  void Interrupt();

  // A token that the next Interrupt() stops.
  std::stop_token interruption() const;

 private:
  friend class Retry;

  mutable std::mutex mutex_;
  std::condition_variable_any pauses_;
  double seconds_ = 30;
  std::function<void(const std::string&)> listener_;
  std::stop_source interruption_;
  bool reached_ = false;  // Before the first contact, a failure probably means a wrong address.
};

// The attempts at one call. For one thread.
class Retry {
 public:
  // A stream that `was_admitted` once also retries while the servers are full.
  explicit Retry(Connection connection, bool was_admitted = false);

  // Takes each attempt's result. If another attempt may do better, it pauses and returns true.
  bool Again(const absl::Status& result);

 private:
  Connection connection_;
  std::stop_token interrupted_;
  bool was_admitted_;
  int attempts_ = 0;
  int outages_ = 0;
  std::chrono::steady_clock::time_point attempt_began_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point give_up_;
};

// Whether the server, or the network, failed rather than the request.
bool IsOutage(const absl::Status& status);

// Whether the server ended the call because its client was silent for longer than it allows.
bool IsIdleTimeout(const absl::Status& status);

// Whether the server is overloaded. False for a request that exceeds a limit, which no retry helps.
bool IsServerFull(const absl::Status& status);

// Repeats `attempt`, which returns a Status or a StatusOr. It must only read, or write under one request id.
template <typename Attempt>
auto WithRetries(const Connection& connection, const Attempt& attempt) {
  for (Retry retry(connection);;) {
    auto result = attempt();
    if constexpr (requires { result.status(); }) {
      if (!retry.Again(result.status())) return result;
    } else {
      if (!retry.Again(result)) return result;
    }
  }
}

template <typename Response>
absl::StatusOr<Response> CallWithRetries(const Connection& connection, const auto& request) {
  return WithRetries(connection, [&] { return connection.Call<Response>(request); });
}

}  // namespace fovea
