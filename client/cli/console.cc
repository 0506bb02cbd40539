#include "client/cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <utility>

#include <absl/strings/ascii.h>

#include "fovea/base/status.h"
#include "src/program/flag_names.h"

namespace fovea {
namespace {

// Replaces control characters, so that a file's name cannot send escape sequences to the terminal.
std::string Printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, absl::ascii_iscntrl, '?');
  return result;
}

}  // namespace

Console::Console(SecretFilter secrets) : secrets_(std::move(secrets)), terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { EraseBar(); }

void Console::Result(std::string_view lines) {
  if (lines.ends_with('\n')) lines.remove_suffix(1);
  const std::lock_guard lock(mutex_);
  EraseBar();
  if (!std::cout || std::cout << lines << std::endl || errno == EPIPE) return;
  std::perror("fovea: cannot write the results to standard output");
}

absl::Status Console::CheckResultsAreRead() {
  const std::lock_guard lock(mutex_);
  return std::cout ? absl::OkStatus() : absl::CancelledError("the table is incomplete");
}

void Console::Say(std::string_view line) {
  const std::lock_guard lock(mutex_);
  EraseBar();
  std::cerr << Printable(WithFlagNames(secrets_.Hide(line))) + '\n';
}

void Console::Complain(const absl::Status& error) { Say(fmt::format("fovea: {}", Message(error))); }

void Console::Progress(std::string_view label, std::optional<double> share, std::string_view detail) {
  if (!terminal_) return;
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = now;
  std::string bar;
  if (share) {
    constexpr int kWidth = 24;
    const double done = std::clamp(*share, 0.0, 1.0);
    bar = fmt::format("[{:{}}] {:3.0f}% ", std::string(static_cast<size_t>(done * kWidth), '#'), kWidth, 100 * done);
  }
  // Line wrap is off while it is drawn, so that a long name cannot leave lines behind.
  std::cerr << fmt::format("\r\033[K\033[?7l{}{}  {}\033[?7h", bar, detail, Printable(label));
  bar_shown_ = true;
}

void Console::EraseBar() {
  if (std::exchange(bar_shown_, false)) std::cerr << "\r\033[K";
}

}  // namespace fovea
