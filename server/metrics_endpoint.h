#pragma once

#include <memory>
#include <string>

#include "server/server.h"

struct mg_context;

namespace fovea {

// Serves a server's metrics at /metrics over HTTP, and nothing else. The server must outlive it.
// (The exposer of prometheus-cpp would add series of its own, whose names do not start with fovea_.)
class MetricsEndpoint {
 public:
  // HOST:PORT; port 0 takes a free one.
  static absl::StatusOr<std::unique_ptr<MetricsEndpoint>> Start(const std::string& address, const Server& server);

  const std::string& url() const { return url_; }

 private:
  std::shared_ptr<mg_context> http_;
  std::string url_;
};

}  // namespace fovea
