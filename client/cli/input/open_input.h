#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "client/cli/command_context.h"
#include "src/media/net/reconnect.h"

namespace fovea {

// Reading ends when the user interrupts. The context must outlive the result.
inline ReaderOptions ReadingOf(const CommandContext& context) {
  return {.limits = context.limits,
          .should_stop = [&] { return context.interrupted.load(); },
          .check_certificates = context.check_certificates,
          .url_kind = context.url_kind,
          .camera = context.camera,
          .ignore_sound = context.ignore_sound,
          .on_warning = [&](const std::string& line) { context.console.Say(line); }};
}

// Also ends when `done` is set, and reconnects to a live input that drops.
inline absl::StatusOr<std::unique_ptr<MediaReader>> OpenInput(const std::string& location,
                                                              const CommandContext& context, int threads,
                                                              const std::atomic<bool>& done) {
  ReaderOptions reading = ReadingOf(context);
  reading.threads = threads;
  reading.should_stop = [&] { return done || context.interrupted; };
  return OpenReconnecting(location, reading,
                          {context.reconnect_seconds, [&](const auto& line) { context.console.Say(line); }});
}

}  // namespace fovea
