#pragma once

#include <deque>
#include <filesystem>

#include "src/base/pending_file.h"
#include "src/media/libav/encoding.h"

namespace fovea {

// Keeps the packets for an MP4 until they are all there, in a file that stays playable even if its writer crashes: a
// fragmented MP4, which grows by whole seconds. Subtitles, whose times libav garbles in such a file, wait in memory.
class Mp4Journal {
 public:
  // Packets belong to the streams of `muxer`, of which the video is the first. Those must be described before the first
  // Write(), and outlive this object.
  Mp4Journal(PendingFile file, AVFormatContext& muxer) : file_(std::move(file)), final_(muxer) {}
  ~Mp4Journal() { End().IgnoreError(); }

  // The first packet must be a picture. After an error the file stays as it is.
  absl::Status Write(Owned<AVPacket> packet);

  // Completes the file, and then the streams' description: the packets come back in MP4's own form.
  absl::Status Rewind();

  // After that and the muxer's header, the packets again. Null at the end.
  absl::StatusOr<Owned<AVPacket>> Read();

  // Otherwise the file stays.
  void Discard() { file_.Discard(); }

 private:
  struct Track {
    AVRational unit;           // Of the packets as they were given.
    AVStream* kept = nullptr;  // In the file, unless it waits in memory.
    int64_t shift = 0;         // The file has no time below zero.
    Owned<AVPacket> newest;    // The next one tells how long it lasts.
    int64_t last_time = INT64_MIN;
    int64_t last_duration = 0;
  };

  absl::Status Check(int result) const { return LibavStatus(result, "write " + file_.working_path().string()); }
  int64_t DecodingMicroseconds(const AVPacket& packet) const;
  bool CanKeep(const AVStream& stream) const;
  absl::Status Begin();
  absl::Status Keep(Track& track, Owned<AVPacket> packet);
  absl::Status LeapPause(Track& video);
  absl::Status Flush();
  absl::Status WriteFragment(bool last);
  absl::Status End();

  PendingFile file_;
  AVFormatContext& final_;
  absl::Status status_;
  std::vector<Track> tracks_;
  Packets waiting_;                        // For the next fragment.
  std::optional<int64_t> fragment_start_;  // In microseconds.
  std::deque<Owned<AVPacket>> in_memory_;
  int64_t unread_pictures_ = 0;
  std::string fragment_;
  MuxerOutput output_{[this](std::string_view bytes) { return fragment_.append(bytes), absl::OkStatus(); }};
  Owned<AVFormatContext> writer_;
  Owned<AVFormatContext> reader_;
  int64_t read_until_ = INT64_MIN;  // In microseconds.
};

}  // namespace fovea
