#include "server/access/address.h"

#include <netdb.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include <absl/strings/numbers.h>

#include "fovea/base/status.h"

namespace fovea {

SocketAddress::SocketAddress(const sockaddr* address, socklen_t size) : size_(size) {
  std::memcpy(&storage_, address, std::min<size_t>(size, sizeof storage_));
}

std::vector<SocketAddress> SocketAddress::Wildcards(uint16_t port) {
  const sockaddr_in6 ipv6{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  const sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = htons(port)};
  return {{reinterpret_cast<const sockaddr*>(&ipv6), sizeof ipv6},
          {reinterpret_cast<const sockaddr*>(&ipv4), sizeof ipv4}};
}

in6_addr SocketAddress::AsIpv6() const {
  if (storage_.sin6_family == AF_INET6) return storage_.sin6_addr;
  sockaddr_in ipv4{};
  std::memcpy(&ipv4, &storage_, sizeof ipv4);
  in6_addr mapped{};
  mapped.s6_addr32[2] = htonl(0xFFFF);
  mapped.s6_addr32[3] = ipv4.sin_addr.s_addr;
  return mapped;
}

bool SocketAddress::IsLoopback() const {
  const in6_addr host = AsIpv6();
  return IN6_IS_ADDR_LOOPBACK(&host) || (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[12] == IN_LOOPBACKNET);
}

bool SocketAddress::IsWildcard() const {
  const in6_addr host = AsIpv6();
  return IN6_IS_ADDR_UNSPECIFIED(&host) || (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr32[3] == INADDR_ANY);
}

bool SocketAddress::operator==(const SocketAddress& other) const {
  return std::memcmp(&storage_, &other.storage_, sizeof storage_) == 0;
}

absl::StatusOr<std::vector<SocketAddress>> ResolveAddress(const std::string& address) {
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
  std::vector<SocketAddress> addresses;
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    SocketAddress one(found->ai_addr, found->ai_addrlen);
    one.set_port(port);
    if (std::ranges::count(addresses, one) == 0) addresses.push_back(one);
  }
  return addresses;
}

absl::StatusOr<bool> IsLocalAddress(const std::string& address) {
  if (address.starts_with("unix:")) return true;
  FOVEA_ASSIGN_OR_RETURN(const std::vector<SocketAddress> addresses, ResolveAddress(address));
  return std::ranges::all_of(addresses, &SocketAddress::IsLoopback);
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
