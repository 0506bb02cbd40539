#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "client/cli/command_context.h"
#include "src/media/net/reconnect.h"

namespace fovea {

// The context must outlive the result.
inline ReconnectOptions ReconnectingOf(const CommandContext& context) {
  return {.retry_seconds = context.reconnect_seconds,
          .on_note = [&](const std::string& line) { context.console.Say(line); }};
}

// Reading ends when the user interrupts or `done` is set. The context and `done` must outlive the result.
inline ReaderOptions ReadingOf(const CommandContext& context, int threads, const std::atomic<bool>& done) {
  return {.limits = context.limits,
          .threads = threads,
          .should_stop = [&] { return done || context.interrupted; },
          .check_certificates = context.check_certificates,
          .url_kind = context.url_kind,
          .camera = context.camera};
}

// Reads a command's input so, and reconnects to a live one that drops.
inline absl::StatusOr<std::unique_ptr<MediaReader>> OpenInput(const std::string& location,
                                                              const CommandContext& context, int threads,
                                                              const std::atomic<bool>& done) {
  return OpenReconnecting(location, ReadingOf(context, threads, done), ReconnectingOf(context));
}

}  // namespace fovea
