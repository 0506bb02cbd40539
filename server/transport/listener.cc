#include "server/transport/listener.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/un.h>
#include <unistd.h>

#include <filesystem>

#include <spdlog/spdlog.h>

#include "fovea/base/status.h"
#include "server/access/address.h"
#include "src/base/sleep.h"

namespace fovea {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr int kBacklog = 65535;  // The system lowers it to its own limit.
constexpr std::chrono::milliseconds kDescriptorCheckInterval(100);

absl::Status CannotListen(const std::string& address, int error) {
  return Error(
      absl::StatusCode::kUnavailable, "cannot listen on {}{}", address,
      error == EADDRINUSE ? "; another program may have the port" : ": " + std::generic_category().message(error));
}

void SetSocketOption(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof value);
}

// The system hands out the lowest free descriptor, so a high one means that all below it are taken.
bool HasSpareDescriptors(int any_open) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t reserve = std::min<rlim_t>(48, limit.rlim_cur / 4);
  const int next = fcntl(any_open, F_DUPFD_CLOEXEC, 0);
  if (next < 0) return false;
  close(next);
  return next + reserve < limit.rlim_cur;
}

// Whether it is the socket of a server that has died.
bool IsAbandoned(const sockaddr_un& address) {
  std::error_code ignored;
  if (!std::filesystem::is_socket(address.sun_path, ignored)) return false;
  const int probe = socket(AF_UNIX, SOCK_STREAM | kSocketFlags, 0);
  const bool refused =
      connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 && errno == ECONNREFUSED;
  close(probe);
  return refused;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Bind(const Options& options) {
  constexpr std::string_view kUnix = "unix:";
  auto listener = std::make_unique<Listener>();
  listener->address_ = options.address;
  FOVEA_RETURN_IF_ERROR(options.address.starts_with(kUnix) ? listener->BindUnix(options.address.substr(kUnix.size()))
                                                           : listener->BindTcp(options));
  return listener;
}

absl::Status Listener::BindUnix(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) {
    return InvalidArgument("a socket's path has from 1 to {} bytes, and that of {} has {}", sizeof address.sun_path - 1,
                           address_, path.size());
  }
  path.copy(address.sun_path, path.size());
  if (IsAbandoned(address)) unlink(path.c_str());
  const int listening = sockets_.emplace_back(socket(AF_UNIX, SOCK_STREAM | kSocketFlags, 0));
  if (bind(listening, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return CannotListen(address_, errno);
  }
  socket_file_ = path;
  return listen(listening, kBacklog) == 0 ? absl::OkStatus() : CannotListen(address_, errno);
}

absl::Status Listener::BindTcp(const Options& options) {
  FOVEA_ASSIGN_OR_RETURN(std::vector<SocketAddress> addresses, ResolveAddress(options.address));
  // Either wildcard stands for both.
  if (addresses.front().IsWildcard()) addresses = SocketAddress::Wildcards(addresses.front().port());
  uint16_t port = addresses.front().port();
  int error = 0;
  for (SocketAddress& address : addresses) {
    address.set_port(port);
    const int listening = socket(address.get()->sa_family, SOCK_STREAM | kSocketFlags, 0);
    if (listening < 0) {
      error = errno;
      continue;
    }
    // Connections inherit these.
    SetSocketOption(listening, SOL_SOCKET, SO_REUSEADDR, 1);
    SetSocketOption(listening, IPPROTO_TCP, TCP_NODELAY, 1);
    SetSocketOption(listening, IPPROTO_TCP, TCP_USER_TIMEOUT, options.unacknowledged_milliseconds);
    if (address.get()->sa_family == AF_INET6) SetSocketOption(listening, IPPROTO_IPV6, IPV6_V6ONLY, 1);
    socklen_t size = address.size();
    if (bind(listening, address.get(), size) != 0 || listen(listening, kBacklog) != 0) {
      error = errno;
      close(listening);
      if (error == EADDRNOTAVAIL) continue;  // As ::1 of `localhost`, on a machine without IPv6.
      return CannotListen(address_, error);
    }
    sockets_.push_back(listening);
    getsockname(listening, address.get(), &size);
    port = address.port();
  }
  if (sockets_.empty()) return CannotListen(address_, error);
  address_ = fmt::format("{}:{}", address_.substr(0, address_.rfind(':')), port);
  return absl::OkStatus();
}

void Listener::Start(Handler on_connection, std::function<void(bool)> on_change) {
  accepting_ = true;
  thread_ = std::jthread(std::bind_front([this](const Handler& connected, const std::function<void(bool)>& changed,
                                                const std::stop_token& stop) { Serve(connected, changed, stop); },
                                         std::move(on_connection), std::move(on_change)));
}

void Listener::Stop() {
  thread_.request_stop();
  for (const int listening : sockets_) shutdown(listening, SHUT_RDWR);  // Wakes the thread.
  thread_ = {};
  accepting_ = false;
  for (const int listening : std::exchange(sockets_, {})) close(listening);
  if (!socket_file_.empty()) unlink(std::exchange(socket_file_, "").c_str());
}

void Listener::Serve(const Handler& on_connection, const std::function<void(bool)>& on_change,
                     const std::stop_token& stop) {
  while (true) {
    const bool accepting = HasSpareDescriptors(sockets_.front()) && AcceptWaiting(on_connection);
    if (stop.stop_requested()) return;
    if (accepting_.exchange(accepting) != accepting) {
      accepting
          ? spdlog::info("accepting connections again")
          : spdlog::error("cannot accept connections until some close; raise the limit on open files (ulimit -n)");
      on_change(accepting);
    }
    if (!accepting) SleepUnlessStopped(kDescriptorCheckInterval, stop);
  }
}

// False if the system is out of resources. Any other error concerns only the one connection.
bool Listener::AcceptWaiting(const Handler& on_connection) const {
  std::vector<pollfd> waits;
  for (const int listening : sockets_) waits.push_back({.fd = listening, .events = POLLIN});
  poll(waits.data(), waits.size(), kDescriptorCheckInterval.count());
  for (const pollfd& wait : waits) {
    if (wait.revents == 0) continue;
    const int connection = accept4(wait.fd, nullptr, nullptr, kSocketFlags);
    if (connection >= 0) {
      on_connection(wait.fd, connection);
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
      return false;
    }
  }
  return true;
}

}  // namespace fovea
