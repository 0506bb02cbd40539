#pragma once

#include <list>
#include <mutex>
#include <set>
#include <string>

#include "server/access/access.h"
#include "server/transport/raw_call.h"

namespace fovea {

// gRPC's standard health service, which anybody may call and which never waits for a worker. gRPC's own would buffer an
// unauthenticated request of any size; this one does not read it, and answers for the server as a whole. Thread-safe.
class Health {
 public:
  static constexpr const char* kServiceName = "grpc.health.v1.Health";

  explicit Health(const Access& access) : access_(access) {}

  // The services that it speaks for. Before the first call.
  void set_services(std::set<std::string> names) { names_ = std::move(names); }

  // As a CallHandler, for Check or Watch.
  std::function<void()> Serve(bool watches, std::shared_ptr<RawCall> raw);

  // It reports that it is not serving while the server accepts no connections.
  void SetAccepting(bool accepting);

  // Reports that it is not serving, and then ends each watch.
  void Shutdown();

 private:
  class Probe;

  const Access& access_;
  std::set<std::string> names_;

  std::mutex mutex_;                        // Also guards the probes.
  std::list<std::shared_ptr<Probe>> open_;  // The oldest first.
  bool accepting_ = true;
  bool stopping_ = false;
};

}  // namespace fovea
