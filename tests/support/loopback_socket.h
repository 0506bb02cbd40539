#pragma once

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <string>
#include <thread>

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace fovea {

class LoopbackSocket {
 public:
  explicit LoopbackSocket(int type) : descriptor_(socket(AF_INET, type | SOCK_CLOEXEC, 0)) {
    sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    EXPECT_EQ(bind(descriptor_, reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size);
    address_ = fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
    if (type == SOCK_STREAM) listen(descriptor_, 4);
  }
  ~LoopbackSocket() { close(descriptor_); }

  const std::string& address() const { return address_; }

  bool HasCaller(int wait_milliseconds = 0) const {
    pollfd waiting = {.fd = descriptor_, .events = POLLIN};
    return poll(&waiting, 1, wait_milliseconds) > 0;
  }

  // A caller's descriptor, or -1. No wait on it lasts long.
  int Accept() const {
    constexpr timeval kTimeout = {.tv_sec = 20};
    const int caller = HasCaller(1000 * kTimeout.tv_sec) ? accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC) : -1;
    setsockopt(caller, SOL_SOCKET, SO_RCVTIMEO, &kTimeout, sizeof(kTimeout));
    return caller;
  }

  // Answers one request after a while, and hangs up.
  void Serve(const std::string& reply, std::chrono::milliseconds delay = {}) const {
    const int caller = Accept();
    if (caller < 0) return;
    std::array<char, 4096> request{};
    recv(caller, request.data(), request.size(), 0);
    std::this_thread::sleep_for(delay);
    send(caller, reply.data(), reply.size(), MSG_NOSIGNAL);
    close(caller);
  }

 private:
  int descriptor_;
  std::string address_;
};

}  // namespace fovea
