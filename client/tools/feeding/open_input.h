#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "client/tools/workspace.h"
#include "fovea/media/reconnect.h"

namespace fovea {

// The workspace must outlive the result.
inline ReconnectOptions ReconnectingOf(const Workspace& workspace) {
  return {.patience_seconds = workspace.reconnect_seconds,
          .tell = [&](const std::string& line) { workspace.console.Say(line); }};
}

// Reading ends when the user interrupts or `done` is set. The workspace and `done` must outlive the result.
inline ReaderOptions ReadingOf(const Workspace& workspace, int threads, const std::atomic<bool>& done) {
  return {.limits = workspace.limits,
          .threads = threads,
          .should_stop = [&] { return done || workspace.interrupted; },
          .check_certificates = workspace.check_certificates,
          .url_kind = workspace.url_kind,
          .camera = workspace.camera};
}

// Reads a command's input so, and reconnects to a live one that drops.
inline absl::StatusOr<std::unique_ptr<MediaReader>> OpenInput(const std::string& location, const Workspace& workspace,
                                                              int threads, const std::atomic<bool>& done) {
  return OpenReconnecting(location, ReadingOf(workspace, threads, done), ReconnectingOf(workspace));
}

}  // namespace fovea
