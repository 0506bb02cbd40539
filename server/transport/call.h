// The one place where gRPC meets the runtime.
#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "server/access/access.h"
#include "server/sessions/session.h"
#include "server/transport/raw_call.h"
#include "src/runtime/stream.h"

namespace fovea {

// What all calls of a server share.
struct ServerParts {
  const ServerOptions& options;
  const Access& access;
  ByteBudget& budget;
  FrameCache& uploads;
  Catalogue& catalogue;
  Metrics& metrics;
  WorkerPool& pool;
  CallRegistry& calls;
};

// Adds the metrics that are read from the server's parts, and from the process, at each scrape.
void AddServerGauges(const ServerParts& server);

// One RPC of a running server. It outlives its calls.
struct Endpoint {
  Route route;
  ServerParts server;
  RpcSeries& series;
};

// Admits one call, moves its messages between the network and its Stream, and never blocks. The operations that are
// under way keep it alive.
class Call : public std::enable_shared_from_this<Call> {
 public:
  // As a CallHandler.
  static std::function<void()> Serve(const Endpoint& endpoint, std::shared_ptr<RawCall> raw);

  Call(const Endpoint& endpoint, std::shared_ptr<RawCall> raw) : raw_(std::move(raw)), endpoint_(endpoint) {}

  // Takes no more requests, answers those received, and ends with `status`.
  void Close(absl::Status status);

  // Ends the call if no message has moved for `timeout`, while the server had nothing to do for it.
  void EndIfIdle(std::chrono::duration<double> timeout);

  // Ends the call if its credentials no longer stand for the same caller. Cheap while the tokens stay the same.
  void EndIfRevoked();

 private:
  using Clock = std::chrono::steady_clock;

  // What the inputs and jobs point to. It may outlive the call.
  struct State {
    Caller caller;
    RpcMetrics metrics;
    std::unique_ptr<Session> session;  // Null if the call was refused.
  };

  void Start();
  void OnRead(bool ok);
  void OnWrite(bool ok);
  void OnDone();
  absl::Status Admit();
  void TakeRequest(bool ok);
  absl::Status Receive();
  absl::Status Enqueue(InputOr input, int64_t bytes);
  void Abort(const absl::Status& status);
  void Advance();
  void Finish(const absl::Status& status);
  void LogEnd() const;

  const std::shared_ptr<RawCall> raw_;  // First, so that it is destroyed last.
  const Endpoint& endpoint_;
  grpc::ByteBuffer received_;
  std::string id_;  // For the log and the client.
  std::string peer_;
  int64_t tokens_version_ = 0;  // Under which the caller was last identified.
  Clock::time_point began_;
  std::shared_ptr<State> state_;
  std::shared_ptr<Stream> stream_;

  std::mutex mutex_;
  bool reading_ = false;
  bool writing_ = false;
  bool has_written_ = false;
  bool status_decided_ = false;  // By the server, although gRPC may go on to report the call as cancelled.
  Clock::time_point last_active_;
  std::optional<absl::Status> ended_;  // Once set, no further operation is decided on.
};

// Both versions of gRPC's reflection service, which list `services` and themselves. They are routes like any other, so
// that the same credentials and limits apply; gRPC's own plugin would go round both.
std::vector<Route> ReflectionRoutes(std::set<std::string> services);

}  // namespace fovea
