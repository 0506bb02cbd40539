#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "src/media/libav.h"
#include "src/media/temporary_file.h"

namespace fovea {

// Carries the packets of a sound track from the thread that reads to the one that writes. The reader never waits for
// the writer, which may in turn be waiting for a picture, so a backlog goes to a temporary file. Thread-safe.
class SoundTrack {
 public:
  explicit SoundTrack(const AVCodecParameters& format);

  const AVCodecParameters& format() const { return *format_; }

  // Times are in microseconds.
  void Put(const AVPacket& packet);

  // The packets' time at which the pictures' time is zero. Set before the first picture leaves the reader.
  void SetOrigin(int64_t origin);

  // A few megabytes of the oldest packets at most, on the pictures' clock. Empty if none is waiting.
  absl::StatusOr<std::vector<Owned<AVPacket>>> Take();

 private:
  absl::Status Spill();

  const Owned<AVCodecParameters> format_ = NewParameters();
  std::mutex mutex_;
  int64_t origin_ = 0;
  int64_t next_time_ = 0;
  absl::Status status_;
  std::vector<uint8_t> batch_;  // The newest packets, each behind a header.
  std::optional<TemporaryFile> backlog_;
  std::deque<size_t> backlog_batch_sizes_;
  int64_t backlog_taken_ = 0;
};

}  // namespace fovea
