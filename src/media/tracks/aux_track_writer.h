#pragma once

#include <optional>

#include "src/media/tracks/aux_tracks.h"
#include "src/media/tracks/track_converter.h"

namespace fovea {

struct TrackOptions {
  TrackGoal goal = TrackGoal::kPreserve;
  std::string title;
  bool keep_private_cues = false;  // See IsPrivateCue().
};

// One track of sound or subtitles on its way into an MP4, whose samples must follow each other.
class AuxTrackWriter {
 public:
  // `track` must outlive it.
  static absl::StatusOr<AuxTrackWriter> Open(const AuxTrack& track, TrackOptions options);

  const AuxTrack& source() const { return *source_; }
  const AVCodecParameters& format() const { return converter_->format(); }
  int64_t private_cues() const { return private_cues_; }  // That were left out.
  bool wrote_nothing() const { return !last_start_; }
  bool is_undecodable() const { return had_sound_ && wrote_nothing(); }  // Known once it has ended.
  // A line for the user, if parts of it were lost.
  std::optional<std::string> Damage() const;

  // Fills in the stream that it will write, before the file's header.
  void Describe(AVStream& stream);

  // Takes times in microseconds, and returns packets for that stream. Null ends the track.
  absl::StatusOr<Packets> Convert(Owned<AVPacket> packet);

 private:
  AuxTrackWriter(const AuxTrack& source, TrackOptions options, std::unique_ptr<TrackConverter> converter)
      : source_(&source), options_(std::move(options)), converter_(std::move(converter)) {}

  bool KeepsCue(std::string_view sample);

  // False if the packet has no place.
  bool PlaceSound(AVPacket& packet);
  bool PlaceSubtitle(AVPacket& packet);
  void BridgePause(const AVPacket& next, Packets& placed) const;

  const AuxTrack* source_;
  TrackOptions options_;
  std::unique_ptr<TrackConverter> converter_;
  AVStream* stream_ = nullptr;
  std::optional<int64_t> last_start_;  // In the stream's unit.
  int64_t last_duration_ = 0;
  int64_t private_cues_ = 0;
  bool had_sound_ = false;
};

}  // namespace fovea
