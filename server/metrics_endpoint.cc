#include "server/metrics_endpoint.h"

#include <civetweb.h>

#include <array>

#include "fovea/base/status.h"
#include "server/address.h"

namespace fovea {
namespace {

int Respond(mg_connection* connection, void* server) {
  constexpr int kHttpOk = 200;
  const std::string text = static_cast<const Server*>(server)->MetricsText();
  mg_send_http_ok(connection, "text/plain; version=0.0.4; charset=utf-8", std::ssize(text));
  mg_write(connection, text.data(), text.size());
  return kHttpOk;
}

}  // namespace

absl::StatusOr<std::unique_ptr<MetricsEndpoint>> MetricsEndpoint::Start(const std::string& address,
                                                                        const Server& server) {
  FOVEA_RETURN_IF_ERROR(IsLocalAddress(address).status());
  std::array<const char*, 7> options = {"listening_ports",    address.c_str(), "num_threads", "2",
                                        "request_timeout_ms", "5000",          nullptr};
  mg_context* http = mg_start(nullptr, nullptr, options.data());
  if (http == nullptr) {
    return Error(absl::StatusCode::kUnavailable, "cannot serve metrics on {}; another program may have the port",
                 address);
  }
  auto endpoint = std::make_unique<MetricsEndpoint>();
  endpoint->http_ = {http, mg_stop};
  mg_set_request_handler(http, "/metrics$", Respond, const_cast<Server*>(&server));
  mg_server_port port{};
  mg_get_server_ports(http, 1, &port);
  endpoint->url_ = fmt::format("http://{}:{}/metrics", address.substr(0, address.rfind(':')), port.port);
  return endpoint;
}

}  // namespace fovea
