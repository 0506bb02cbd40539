#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace fovea {

// The user whose process holds the client's end of a TCP connection within this machine. `peer` is as gRPC names it,
// such as ipv4:127.0.0.1:40000, and `server` is the HOST:PORT that it has called. Nothing if the client has closed its
// end, or the system does not tell.
std::optional<uid_t> UserOfPeer(const std::string& peer, const std::string& server);

}  // namespace fovea
