#pragma once

#include <atomic>

#include "client/cli/console.h"
#include "fovea/base/limits.h"
#include "fovea/client/connection.h"
#include "fovea/media/reader.h"

namespace fovea {

// What every command works with.
struct CommandContext {
  Connection connection;
  bool remote;  // The server is another process, whose work does not count towards `threads`.
  int threads;
  FrameLimits limits;
  Console& console;
  const std::atomic<bool>& interrupted;  // The user pressed Ctrl-C.
  double reconnect_seconds = 0;          // How long a live input may be away.
  bool check_certificates = true;        // Of the servers that inputs come from.
  UrlKind url_kind = UrlKind::kAsItSays;
  CameraMode camera;
};

}  // namespace fovea
