#pragma once

#include <atomic>
#include <filesystem>

#include "client/cli/console.h"
#include "fovea/base/limits.h"
#include "fovea/client/connection.h"
#include "fovea/client/retry.h"
#include "fovea/media/reader.h"
#include "src/base/random_id.h"

namespace fovea {

// What every command works with.
struct CommandContext {
  Connection connection;        // To nothing, for a command that needs no server and was given none.
  bool remote;                  // The server is another process, whose work does not count towards `threads`.
  std::filesystem::path state;  // The folder of stored models, without a remote server.
  int threads;
  FrameLimits limits;
  Console& console;
  const std::atomic<bool>& interrupted;  // The user pressed Ctrl-C.
  double reconnect_seconds = 0;          // How long to keep reconnecting to a live input.
  bool check_certificates = true;        // Of the servers that inputs come from.
  UrlKind url_kind = UrlKind::kAuto;
  CameraMode camera;
  bool ignore_sound = false;
};

// Runs a training, and starts it again if the server is lost, since the examples so far are lost with it. Each attempt
// gets the same request id, so that at most one version is stored.
template <typename Train>
auto TrainWithRetries(const CommandContext& context, const Train& train) {
  const std::string request_id = RandomId();
  auto trained = WithRetries(context.connection, [&] { return train(request_id); });
  if (!trained.ok() && context.interrupted) trained = absl::CancelledError("interrupted");
  return trained;
}

}  // namespace fovea
