#pragma once

#include <chrono>
#include <memory>

#include <absl/status/statusor.h>

#include "server/options.h"

namespace grpc {
class Channel;
}

namespace fovea {

// All of fovea's services, on a bounded pool of workers. It turns OpenCV's own threading off for the whole process.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(ServerOptions options);
  virtual ~Server() = default;  // Stops with no grace period.

  // Where it listens, with the port that it got.
  virtual std::string address() const = 0;

  // For a client in this process. Its calls are handled like any others, but use no socket.
  virtual std::shared_ptr<grpc::Channel> LocalChannel() = 0;

  // Whether a new client can connect: not while it stops, or has run out of descriptors.
  virtual bool IsAccepting() const = 0;

  // In Prometheus's text format.
  virtual std::string MetricsText() const = 0;

  // Turns unhealthy and refuses new calls. Open ones have `grace` to end by themselves; then they get the answers to
  // what they have sent, and Unavailable.
  virtual void Stop(std::chrono::duration<double> grace) = 0;
};

}  // namespace fovea
