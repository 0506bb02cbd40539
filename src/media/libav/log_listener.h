// FFmpeg reports some losses in its log alone, so the log is read here. What fovea's own work logs is not printed,
// since it may quote a URL's password. All else goes on to FFmpeg's default callback.
#pragma once

#include <atomic>
#include <cstdint>

namespace fovea {

struct alignas(8) ClaimedSize {
  uint32_t width = 0;
  uint32_t height = 0;
};

struct LogFindings {
  std::atomic<bool> ended_early = false;      // A Matroska element or a JPEG stops before its end.
  std::atomic<bool> concealed = false;        // A decoder has filled in damage. Its threads lose the frame's own flag.
  std::atomic<bool> untrusted = false;        // A server's certificate was refused.
  std::atomic<bool> tls_denied = false;       // A demuxer wanted TLS that it may not have.
  std::atomic<bool> segment_missing = false;  // Of a playlist.
  std::atomic<bool> key_missing = false;      // Of an encrypted playlist.
  std::atomic<bool> body_cut = false;         // An HTTP reply was shorter than it said.
  std::atomic<bool> last_chunk = false;       // HTTP's own mark of the end.
  std::atomic<ClaimedSize> claimed_size;      // The latest that a header gave, even if libav went on to refuse it.
};

// While it lives, what libav logs on this thread goes to `findings`, or without any is dropped. A decoder's own threads
// report to the findings that its `opaque` points to.
class LogListener {
 public:
  explicit LogListener(LogFindings* findings = nullptr);
  LogListener(const LogListener&) = delete;
  LogListener& operator=(const LogListener&) = delete;
  ~LogListener();

 private:
  LogFindings unread_;
  LogFindings* outer_;
};

// Tells fovea's codecs from those of the program around it, whose `opaque` is something else.
inline constexpr int kOwnLogLevelOffset = 0xF0EA;

// Sets FFmpeg's log callback, once.
void CaptureLibavLog();

}  // namespace fovea
