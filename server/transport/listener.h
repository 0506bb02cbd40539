#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea {

// Accepts connections on gRPC's behalf, since gRPC's own listener stops for good after one failed accept. While the
// process is short of descriptors, clients wait in the system's queue, and the last few descriptors stay free for the
// metrics port, the database and the access files.
class Listener {
 public:
  struct Options {
    std::string address;                  // HOST:PORT or unix:PATH. Port 0 takes a free one.
    int unacknowledged_milliseconds = 0;  // How long a TCP peer may leave data unacknowledged.
  };
  // Takes over the descriptor of a connection.
  using Handler = std::function<void(int listening, int connection)>;

  // Unavailable if the address cannot be had.
  static absl::StatusOr<std::unique_ptr<Listener>> Bind(const Options& options);
  ~Listener() { Stop(); }

  // The handlers run on the listener's own thread.
  void Start(Handler on_connection, std::function<void(bool accepting)> on_change);

  // Closes the sockets. Connections that were handed over stay.
  void Stop();

  // With the port that it got.
  const std::string& address() const { return address_; }

  bool accepting() const { return accepting_; }

 private:
  absl::Status BindUnix(const std::string& path);
  absl::Status BindTcp(const Options& options);
  void Serve(const Handler& on_connection, const std::function<void(bool)>& on_change, const std::stop_token& stop);
  bool AcceptWaiting(const Handler& on_connection) const;

  std::vector<int> sockets_;
  std::string address_;
  std::string socket_file_;
  std::atomic<bool> accepting_ = false;
  std::jthread thread_;
};

}  // namespace fovea
