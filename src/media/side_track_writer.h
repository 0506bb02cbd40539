#pragma once

#include <optional>

#include "src/media/side_tracks.h"
#include "src/media/track_converter.h"

namespace fovea {

// One track of sound or subtitles on its way into an MP4, whose samples must follow each other.
class SideTrackWriter {
 public:
  // `track` must outlive it.
  static absl::StatusOr<SideTrackWriter> Open(const SideTrack& track, TrackGoal goal);

  const SideTrack& source() const { return *source_; }
  const AVCodecParameters& format() const { return converter_->format(); }
  int64_t lost_cues() const { return converter_->lost_cues(); }
  bool had_sound() const { return had_sound_; }
  bool wrote_nothing() const { return !last_start_; }

  // Fills in the stream that it will write, before the file's header.
  void Describe(AVStream& stream);

  // Takes times in microseconds, and returns packets for that stream. Null ends the track.
  absl::StatusOr<Packets> Convert(Owned<AVPacket> packet);

 private:
  SideTrackWriter(const SideTrack& source, std::unique_ptr<TrackConverter> converter)
      : source_(&source), converter_(std::move(converter)) {}

  // False if the packet has no place.
  bool PlaceSound(AVPacket& packet);
  bool PlaceSubtitle(AVPacket& packet);

  const SideTrack* source_;
  std::unique_ptr<TrackConverter> converter_;
  AVStream* stream_ = nullptr;
  std::optional<int64_t> last_start_;  // In the stream's unit.
  int64_t last_duration_ = 0;
  bool had_sound_ = false;
};

}  // namespace fovea
