#pragma once

#include <list>
#include <mutex>
#include <set>
#include <string>

#include "server/access/access.h"
#include "server/transport/call_registry.h"
#include "server/transport/completion.h"

namespace fovea {

// gRPC's standard health service, which anybody may call and which never waits for a worker. gRPC's own would buffer a
// stranger's request of any size; this one does not read it, and answers for the server as a whole. Thread-safe.
class Health {
 public:
  static constexpr const char* kServiceName = "grpc.health.v1.Health";

  Health(const Access& access, CallRegistry& calls) : access_(access), calls_(calls) {}

  // Before the server is built. `names` are the services that it speaks for.
  grpc::Service* MakeService(std::set<std::string> names, grpc::ServerCompletionQueue& queue);

  // Once the server is built.
  void Start();

  // It reports that it is not serving while the server accepts no connections.
  void SetAccepting(bool accepting);

  // Reports that it is not serving, and then ends each watch.
  void Shutdown();

 private:
  class Probe;

  const Access& access_;
  CallRegistry& calls_;
  RawService service_;
  CallRequester check_;
  CallRequester watch_;
  std::set<std::string> names_;

  std::mutex mutex_;                        // Also guards the probes.
  std::list<std::shared_ptr<Probe>> open_;  // The oldest first.
  bool accepting_ = true;
  bool stopping_ = false;
};

}  // namespace fovea
