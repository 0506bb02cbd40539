#pragma once

#include <memory>
#include <string>

#include "server/server.h"

struct mg_context;

namespace fovea {

// Serves a server's metrics over HTTP at /metrics. /ready says whether it accepts connections, and /live that its
// process runs. The server must outlive it.
// (The exposer of prometheus-cpp would add series of its own, whose names do not start with fovea_.)
class MetricsEndpoint {
 public:
  // HOST:PORT; port 0 takes a free one.
  static absl::StatusOr<std::unique_ptr<MetricsEndpoint>> Start(const std::string& address, const Server& server);

  // Asks the endpoint at that address. OK if it is ready. It needs no credentials, so it suits a container's check.
  static absl::Status Probe(const std::string& address);

  const std::string& url() const { return url_; }

 private:
  std::shared_ptr<mg_context> http_;
  std::string url_;
};

}  // namespace fovea
