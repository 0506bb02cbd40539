#pragma once

#include <chrono>
#include <vector>

#include "fovea/media/reconnect.h"

namespace fovea {

// One connection to a live source, and the evidence of whether that is a file after all.
class LiveConnection {
 public:
  static absl::StatusOr<LiveConnection> Open(const std::string& input, const ReaderOptions& options,
                                             const ReaderOpener& open);

  absl::StatusOr<std::optional<TimedPicture>> Next();

  // A camera may serve only one client at a time. The evidence stays.
  void Close() { reader_.reset(); }
  MediaReader* reader() const { return reader_.get(); }
  int64_t pictures() const { return pictures_; }

  // It came over HTTP or FTP, and has not gone on for hours.
  bool MayBeFile() const { return may_be_file_; }
  // Its latest picture is the one that `earlier` had in that place.
  bool Repeats(const LiveConnection& earlier) const;
  // It has shown the very pictures of `earlier`, and both were sent whole.
  bool IsCopyOf(const LiveConnection& earlier) const;
  // Its sender marked the end.
  bool WasSentWhole() const { return sent_whole_; }
  // How many pictures differed from the one before.
  int64_t changes() const { return changes_; }

  // Most of its playing time was spent waiting for it. False proves nothing, since a slow caller never waits.
  bool WasAwaited() const;
  // It has come faster than it plays.
  bool RanAhead() const;

 private:
  using Clock = std::chrono::steady_clock;

  void Remember(const Picture& picture);

  std::unique_ptr<MediaReader> reader_;
  Clock::time_point opened_ = Clock::now();
  int64_t pictures_ = 0;
  bool may_be_file_ = false;
  bool sent_whole_ = false;
  std::vector<uint32_t> fingerprints_;  // Of each picture, while it may be a file.
  int64_t changes_ = 0;
  double played_seconds_ = 0;
  double waited_seconds_ = 0;
};

}  // namespace fovea
