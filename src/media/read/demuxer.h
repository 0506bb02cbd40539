#pragma once

#include <deque>
#include <map>
#include <memory>

#include <absl/status/statusor.h>

#include "src/media/read/container.h"
#include "src/media/read/timeline.h"
#include "src/media/read/truncation.h"
#include "src/media/sound/sound_queue.h"
#include "src/media/tracks/aux_tracks.h"

namespace fovea {

// Picks a container's main video and its sound, and reads their packets in one pass.
class Demuxer {
 public:
  static absl::StatusOr<std::unique_ptr<Demuxer>> Open(const std::string& input, const ReaderOptions& options);

  const MediaInfo& info() const { return info_; }
  const AVStream& video() const { return *video_; }
  const AVFormatContext& format() const { return container_->format(); }
  TrackHeader video_header() const { return container_->HeaderOf(*video_); }
  // False for a track of another programme of a broadcast, or of another variant of a playlist.
  bool GoesWithVideo(const AVStream& stream) const { return SharesProgram(format(), *video_, stream); }

  // From now on these tracks' packets go to the result, for as long as somebody holds it.
  std::shared_ptr<AuxTracks> KeepSound();      // The main sound. Null if there is none.
  std::shared_ptr<AuxTracks> KeepAllTracks();  // All sound and subtitles that go with the video.
  void SetSoundOrigin(int64_t origin);

  const AVStream* sound() const { return sound_; }  // The main one, or null.
  // From now on its packets go to the result too, and Next() reads ahead for those that a picture needs.
  SoundQueue& QueueSound();

  // The video's next packet, with its times in microseconds. Null at the end.
  Owned<AVPacket> Next();

  // Why the packets ended. OK: the input is whole. Cancelled: `should_stop` said so. DataLoss: it was cut short.
  // Unavailable: a live source failed. InvalidArgument: it is encrypted.
  const absl::Status& ending() const { return *ending_; }
  StreamEnding stream_ending() const { return container_->Ending(); }

 private:
  explicit Demuxer(std::unique_ptr<Container> container);

  absl::Status ChooseStreams();
  std::shared_ptr<AuxTracks> Keep(std::vector<AuxTrack> tracks);
  bool HoldsOnePicture();
  Owned<AVPacket> ReadVideo();
  Owned<AVPacket> ReadPacket();
  void AwaitSound();
  void ForwardAuxPacket(Owned<AVPacket> packet, const AVStream& stream);
  bool DropEndedTrack();
  absl::Status EndingStatus(int error) const;

  const std::unique_ptr<Container> container_;
  TruncationCheck truncation_;
  std::optional<DiscontinuityFixer> jumps_;
  MediaInfo info_;
  AVStream* video_ = nullptr;
  AVStream* sound_ = nullptr;
  std::weak_ptr<AuxTracks> aux_tracks_;
  std::optional<SoundQueue> sound_queue_;
  std::deque<Owned<AVPacket>> read_ahead_;
  std::map<int, int64_t> latest_times_;  // By stream.
  std::optional<absl::Status> ending_;
};

}  // namespace fovea
