#include "client/cli/predict/viewer.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr int kViewerPollMilliseconds = 50;

// It inherits the blocked signals, so Ctrl-C reaches fovea alone, which then closes the window.
int SpawnPlayer(const std::string& title, bool live, int input, pid_t& id) {
  std::vector<const char*> words = {"ffplay",        "-loglevel",   "fatal",      "-autoexit",
                                    "-window_title", title.c_str(), "-probesize", "32"};
  if (live) words.insert(words.end(), {"-flags", "low_delay", "-vf", "setpts=N/1000/TB", "-framedrop"});
  words.insert(words.end(), {"-f", "matroska", "pipe:0", nullptr});
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  const int error = posix_spawnp(&id, words[0], &files, nullptr, const_cast<char* const*>(words.data()), environ);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

Viewer::Viewer(int pipe, pid_t window, bool live) : pipe_(pipe), window_(window) {
  if (live) fcntl(pipe_, F_SETPIPE_SZ, PIPE_BUF);  // The usual 64 KiB can hold seconds of a small video.
}

Viewer::~Viewer() {
  Close([] { return true; }).IgnoreError();
}

absl::StatusOr<std::unique_ptr<Viewer>> Viewer::AtStandardOutput(bool live) {
  if (isatty(STDOUT_FILENO) != 0) {
    return InvalidArgument("standard output is a terminal; pipe the video into a player, or use --show");
  }
  const int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return absl::ErrnoToStatus(errno, "cannot write to standard output");
  return std::unique_ptr<Viewer>(new Viewer(copy, 0, live));
}

absl::StatusOr<std::unique_ptr<Viewer>> Viewer::InWindow(const std::string& title, bool live) {
  // Without any of these there is no display, and ffplay would show nothing.
  const auto is_set = [](const char* name) { return getenv(name) != nullptr && *getenv(name) != 0; };
  if (std::ranges::none_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"}, is_set)) {
    return absl::FailedPreconditionError("there is no display for a window; set DISPLAY, or pipe `--live -` elsewhere");
  }
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot open a window");
  pid_t window = 0;
  const int error = SpawnPlayer(title, live, ends[0], window);
  close(ends[0]);
  std::unique_ptr<Viewer> viewer(new Viewer(ends[1], error == 0 ? window : 0, live));
  if (error != 0) return absl::ErrnoToStatus(error, "a window needs ffplay, from the package ffmpeg");
  return viewer;
}

absl::Status Viewer::Send(std::string_view bytes, const std::function<bool()>& give_up) {
  while (!bytes.empty()) {
    // A pipe that is ready takes this much without waiting. O_NONBLOCK would affect others who share it.
    pollfd waiting = {.fd = pipe_, .events = POLLOUT};
    if (poll(&waiting, 1, kViewerPollMilliseconds) <= 0) {
      if (give_up()) return absl::CancelledError();
      continue;
    }
    const ssize_t written = write(pipe_, bytes.data(), std::min<size_t>(bytes.size(), PIPE_BUF));
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EPIPE || errno == ECONNRESET) {
      return absl::CancelledError();
    } else if (errno != EINTR && errno != EAGAIN) {
      return absl::ErrnoToStatus(errno, "cannot write the live overlay");
    }
  }
  return absl::OkStatus();
}

bool Viewer::HasLeft() const {
  pollfd errors = {.fd = pipe_};
  return poll(&errors, 1, 0) > 0;
}

absl::Status Viewer::Close(const std::function<bool()>& give_up) {
  if (pipe_ >= 0) close(std::exchange(pipe_, -1));
  int ending = 0;
  while (window_ != 0 && waitpid(window_, &ending, WNOHANG) == 0) {
    if (give_up()) kill(window_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(kViewerPollMilliseconds));
  }
  window_ = 0;
  if (!WIFEXITED(ending) || WEXITSTATUS(ending) == 0) return absl::OkStatus();
  return absl::UnavailableError("ffplay could not show the window; check the display, or use `--live -`");
}

}  // namespace fovea
