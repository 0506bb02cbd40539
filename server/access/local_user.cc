#include <netinet/tcp.h>

#include <algorithm>
#include <fstream>

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include "server/access/address.h"

namespace fovea {
namespace {

// As /proc/net/tcp6 spells it. /proc/net/tcp has only the last of the four words.
std::string InSocketTable(const SocketAddress& address, bool ipv6) {
  const in6_addr host = address.AsIpv6();
  if (!ipv6 && !IN6_IS_ADDR_V4MAPPED(&host)) return "";
  return fmt::format("{:08X}:{:04X}", fmt::join(host.s6_addr32 + (ipv6 ? 0 : 3), host.s6_addr32 + 4, ""),
                     address.port());
}

std::optional<uid_t> FindSocketOwner(const SocketAddress& client, const std::vector<SocketAddress>& servers,
                                     bool ipv6) {
  enum Column { kOwnAddress = 1, kOtherAddress = 2, kState = 3, kUser = 7, kInode = 9 };
  const std::string own = InSocketTable(client, ipv6);
  std::ifstream table(ipv6 ? "/proc/net/tcp6" : "/proc/net/tcp");
  for (std::string line; std::getline(table, line);) {
    const std::vector<absl::string_view> row = absl::StrSplit(line, ' ', absl::SkipEmpty());
    // A socket that no process holds any more is listed as root's.
    if (row.size() <= kInode || row[kOwnAddress] != own || row[kInode] == "0") continue;
    const auto is_other_end = [&](const SocketAddress& server) {
      return row[kOtherAddress] == InSocketTable(server, ipv6);
    };
    if (row[kState] != fmt::format("{:02X}", +TCP_ESTABLISHED) || std::ranges::none_of(servers, is_other_end)) continue;
    if (uid_t user = 0; absl::SimpleAtoi(row[kUser], &user)) return user;
  }
  return std::nullopt;
}

}  // namespace

std::optional<uid_t> UserOfPeer(const std::string& peer, const std::string& server) {
  const auto clients =
      ResolveAddress(absl::StrReplaceAll(peer.substr(peer.find(':') + 1), {{"%5B", "["}, {"%5D", "]"}}));
  const auto servers = ResolveAddress(server);
  if (!clients.ok() || !servers.ok()) return std::nullopt;
  // A client may reach IPv4 through a socket of IPv6. A reading can miss a row while other sockets come and go.
  for (const bool ipv6 : {true, false, true, false, true, false}) {
    if (const std::optional<uid_t> user = FindSocketOwner(clients->front(), *servers, ipv6)) return user;
  }
  return std::nullopt;
}

}  // namespace fovea
