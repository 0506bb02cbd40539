// FFmpeg's libraries tell some facts to their log alone. It is read here, and never printed.
#pragma once

#include <atomic>
#include <cstdint>

namespace fovea {

struct alignas(8) ClaimedSize {
  uint32_t width = 0;
  uint32_t height = 0;
};

struct LogFindings {
  LogFindings();
  ~LogFindings();

  std::atomic<bool> ended_early = false;  // A Matroska element or a JPEG stops before its end.
  std::atomic<bool> concealed = false;    // A decoder has filled in damage. Its threads lose the frame's own flag.
  std::atomic<bool> index_missing = false;
  std::atomic<bool> untrusted = false;     // A server's certificate was refused.
  std::atomic<bool> tls_denied = false;    // A demuxer wanted TLS that it may not have.
  std::atomic<bool> part_missing = false;  // Of a playlist.
  std::atomic<bool> key_missing = false;   // Of an encrypted playlist.
  std::atomic<bool> body_cut = false;      // An HTTP reply was shorter than it said.
  std::atomic<bool> last_chunk = false;    // HTTP's own mark of the end.
  std::atomic<ClaimedSize> claimed_size;   // The latest that a header gave, even if libav went on to refuse it.
};

// While it lives, what libav logs on this thread goes to `findings`. A decoder's own threads report to the findings
// that its `opaque` points to.
class LogListener {
 public:
  explicit LogListener(LogFindings& findings);
  LogListener(const LogListener&) = delete;
  LogListener& operator=(const LogListener&) = delete;
  ~LogListener();

 private:
  LogFindings* outer_;
};

// Takes the log away from the terminal, for the whole process.
void CaptureLibavLog();

}  // namespace fovea
