#pragma once

#include <chrono>

#include "fovea/media/reconnect.h"

namespace fovea {

// One connection to a live source, and the evidence of whether that is a file after all.
class LiveConnection {
 public:
  static absl::StatusOr<LiveConnection> Open(const std::string& input, const ReaderOptions& options,
                                             const ReaderOpener& open);

  absl::StatusOr<std::optional<TimedPicture>> Next();

  std::unique_ptr<MediaReader>& reader() { return reader_; }
  int64_t pictures() const { return pictures_; }
  bool StartsLike(const LiveConnection& other) const { return first_picture_ == other.first_picture_; }

  // Most of its playing time was spent waiting for it. False proves nothing, since a slow caller never waits.
  bool WasAwaited() const;
  // It has come faster than it plays.
  bool RanAhead() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::unique_ptr<MediaReader> reader_;
  Clock::time_point opened_ = Clock::now();
  int64_t pictures_ = 0;
  size_t first_picture_ = 0;  // A hash.
  double played_seconds_ = 0;
  double waited_seconds_ = 0;
};

}  // namespace fovea
