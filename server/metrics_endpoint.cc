#include "server/metrics_endpoint.h"

#include <civetweb.h>

#include <array>

#include "fovea/base/status.h"
#include "server/access/address.h"

namespace fovea {
namespace {

constexpr int kHttpOk = 200;
constexpr int kHttpUnavailable = 503;

int RespondWithCode(mg_connection* connection, int code) {
  mg_printf(connection, "HTTP/1.1 %d %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n", code,
            mg_get_response_code_text(connection, code));
  return code;
}

int RespondWithReadiness(mg_connection* connection, void* server) {
  return RespondWithCode(connection, static_cast<const Server*>(server)->IsAccepting() ? kHttpOk : kHttpUnavailable);
}

int RespondWithLiveness(mg_connection* connection, void* /*unused*/) { return RespondWithCode(connection, kHttpOk); }

int Respond(mg_connection* connection, void* server) {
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
  mg_set_request_handler(http, "/ready$", RespondWithReadiness, const_cast<Server*>(&server));
  mg_set_request_handler(http, "/live$", RespondWithLiveness, nullptr);
  mg_server_port port{};
  mg_get_server_ports(http, 1, &port);
  endpoint->url_ = fmt::format("http://{}:{}/metrics", address.substr(0, address.rfind(':')), port.port);
  return endpoint;
}

absl::Status MetricsEndpoint::Probe(const std::string& address) {
  const size_t colon = address.rfind(':');
  if (colon == std::string::npos) return InvalidArgument("--probe needs the server's --metrics-listen HOST:PORT");
  std::string host = address.substr(0, colon);
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  std::array<char, 256> error{};
  const std::unique_ptr<mg_connection, void (*)(mg_connection*)> reply(
      mg_download(host.c_str(), std::atoi(&address[colon + 1]), /*use_ssl=*/0, error.data(), error.size(),
                  "GET /ready HTTP/1.0\r\n\r\n"),
      mg_close_connection);
  if (reply != nullptr && mg_get_response_info(reply.get())->status_code == kHttpOk) return absl::OkStatus();
  return Error(absl::StatusCode::kUnavailable, "the server at {} is not ready: {}", address,
               reply != nullptr ? "it is stopping, or has run out of file descriptors" : error.data());
}

}  // namespace fovea
