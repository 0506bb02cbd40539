#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace fovea {

// The program that takes a stream of video: whatever reads standard output, or a window of ffplay. Not thread-safe.
class Viewer {
 public:
  // With `live`, the pipe buffers as little as possible, and a window shows each picture as it comes.
  static absl::StatusOr<std::unique_ptr<Viewer>> AtStandardOutput(bool live);
  static absl::StatusOr<std::unique_ptr<Viewer>> InWindow(const std::string& title, bool live);
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;
  ~Viewer();  // Closes the window.

  // Waits until the viewer has taken the bytes. Cancelled if it has left, or `give_up` says so.
  absl::Status Send(std::string_view bytes, const std::function<bool()>& give_up);
  bool HasLeft() const;

  // Ends the stream, and lets a window play to its end unless `give_up` says otherwise. An error if the window failed.
  absl::Status Close(const std::function<bool()>& give_up);

 private:
  Viewer(int pipe, pid_t window, bool live);

  int pipe_;
  pid_t window_;  // 0 if there is none.
};

}  // namespace fovea
