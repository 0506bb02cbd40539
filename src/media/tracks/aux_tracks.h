#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "src/media/libav/libav.h"
#include "src/media/write/temporary_file.h"

namespace fovea {

// Sound, subtitles, and GoPro's telemetry, which is the one kind of data that libavformat writes into an MP4.
bool IsAuxTrack(const AVStream& stream);

// The codec's name, or else the container's for it, such as "apac".
std::string FormatName(const AVCodecParameters& format);

// Empty if there is none.
std::string TagOf(const AVDictionary* tags, const char* name);

// Empty if it has none. Newer FFmpegs read that of an MP4's track as its "name".
std::string TitleTagOf(const AVStream& stream);

// Puts it where players look for it. An empty one is left out.
void SetTitle(AVStream& stream, const std::string& title);

// A source's track of sound or subtitles. It outlives the container.
struct AuxTrack {
  explicit AuxTrack(const AVStream& stream);

  // As in "track 2 (subrip subtitles, fra)".
  std::string Name() const;
  bool is_sound() const { return format->codec_type == AVMEDIA_TYPE_AUDIO; }
  bool is_telemetry() const { return format->codec_type == AVMEDIA_TYPE_DATA; }

  int index;  // In the source.
  Owned<AVCodecParameters> format = NewParameters();
  int disposition;
  std::string language;  // Empty if unknown.
  std::string title;
};

// Carries the packets of sound and subtitles from the thread that reads to the one that writes. The reader never waits
// for the writer, which may in turn be waiting for a picture, so a backlog goes to a temporary file. Thread-safe.
class AuxTracks {
 public:
  explicit AuxTracks(std::vector<AuxTrack> tracks) : tracks_(std::move(tracks)), next_times_(tracks_.size()) {}

  const std::vector<AuxTrack>& tracks() const { return tracks_; }

  // Times are in microseconds. A packet of another track is ignored.
  void Put(const AVPacket& packet);

  // The packets' time at which the pictures' time is zero. Set before the first picture leaves the reader.
  void SetOrigin(int64_t origin);
  int64_t origin() const;

  // A few megabytes of the oldest packets at most, on the pictures' clock. Their `stream_index` counts in tracks().
  // Empty if none is waiting.
  absl::StatusOr<std::vector<Owned<AVPacket>>> Take();

 private:
  absl::Status Spill();

  const std::vector<AuxTrack> tracks_;
  mutable std::mutex mutex_;
  int64_t origin_ = 0;
  std::vector<int64_t> next_times_;
  absl::Status status_;
  std::vector<uint8_t> batch_;  // The newest packets, each behind a header.
  std::optional<TemporaryFile> backlog_;
  std::deque<size_t> backlog_batch_sizes_;
  int64_t backlog_taken_ = 0;
};

}  // namespace fovea
