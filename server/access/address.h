#pragma once

#include <netinet/in.h>

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/options.h"

namespace fovea {

// An address and a port, of IPv4 or IPv6.
class SocketAddress {
 public:
  SocketAddress(const sockaddr* address, socklen_t size);

  // [::] and 0.0.0.0.
  static std::vector<SocketAddress> Wildcards(uint16_t port);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage_); }
  socklen_t size() const { return size_; }

  uint16_t port() const { return ntohs(storage_.sin6_port); }
  void set_port(uint16_t port) { storage_.sin6_port = htons(port); }

  // An address of IPv4 comes as ::ffff:a.b.c.d.
  in6_addr AsIpv6() const;
  bool IsLoopback() const;
  bool IsWildcard() const;

  bool operator==(const SocketAddress& other) const;

 private:
  sockaddr_in6 storage_{};  // The family and the port lie at the same places in a sockaddr_in.
  socklen_t size_;
};

// What HOST:PORT stands for, each address once. InvalidArgument for another form or an unknown host.
absl::StatusOr<std::vector<SocketAddress>> ResolveAddress(const std::string& address);

// Whether only this machine can reach HOST:PORT or unix:PATH. InvalidArgument for another form or an unknown host.
absl::StatusOr<bool> IsLocalAddress(const std::string& address);

// An address that other machines can reach needs TLS and authentication, or `insecure`.
absl::Status CheckMayListen(const ServerOptions& options);

// The user whose process holds the client's end of a TCP connection within this machine. `peer` is as gRPC names it,
// such as ipv4:127.0.0.1:40000, and `server` is the HOST:PORT that it has called. Nothing if the client has closed its
// end, or the system does not tell.
std::optional<uid_t> UserOfPeer(const std::string& peer, const std::string& server);

}  // namespace fovea
