#include "server/access/address.h"

#include <netdb.h>
#include <netinet/in.h>

#include <memory>

#include <absl/strings/numbers.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

bool IsLoopback(const addrinfo& found) {
  if (found.ai_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(found.ai_addr)->sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in*>(found.ai_addr)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

}  // namespace

absl::StatusOr<bool> IsLocalAddress(const std::string& address) {
  if (address.starts_with("unix:")) return true;
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 || !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > 65535) {
    return InvalidArgument("'{}' is not HOST:PORT, such as 127.0.0.1:50051", address);
  }
  const std::string host = address.starts_with('[') ? address.substr(1, colon - 2) : address.substr(0, colon);
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, nullptr, &first); error != 0) {
    return InvalidArgument("cannot find the host '{}': {}", host, gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    if (!IsLoopback(*found)) return false;
  }
  return true;
}

absl::Status CheckMayListen(const ServerOptions& options) {
  if (options.listen.empty()) return absl::OkStatus();
  FOVEA_ASSIGN_OR_RETURN(const bool local, IsLocalAddress(options.listen));
  const AccessOptions& access = options.access;
  const bool secure = !access.certificate.empty() && (!access.tokens.empty() || !access.client_ca.empty());
  if (local || secure || options.insecure) return absl::OkStatus();
  return InvalidArgument(
      "other machines can reach {}, so it needs --tls-cert and --tls-key, and --tokens or --tls-client-ca; or listen "
      "on "
      "127.0.0.1, or pass --insecure on a network that you trust",
      options.listen);
}

}  // namespace fovea
