#pragma once

#include <filesystem>

#include "src/base/pending_file.h"
#include "src/media/tracks/aux_track_writer.h"
#include "src/media/write/mp4_journal.h"

namespace fovea {

// An MP4 with its index first: one video, and a source's sound and subtitles. It is discarded unless it is committed.
class Mp4File {
 public:
  // A `recording` goes to an Mp4Journal first, which stays unless the file is committed.
  static absl::StatusOr<std::unique_ptr<Mp4File>> Create(const std::filesystem::path& destination, bool recording);

  // Before Start(): writes one of the aux tracks too.
  absl::Status AddTrack(const AuxTrack& track, TrackOptions options);
  const std::vector<AuxTrackWriter>& tracks() const { return writers_; }

  // Before Start(): for tags, chapters and side data.
  AVFormatContext& header() { return *muxer_; }
  AVStream& video() { return *muxer_->streams[0]; }
  // Before Start(): the tags go under their own names, since MP4's usual list has no place for some.
  void UseOwnTagNames() { own_tag_names_ = true; }

  // `aux_tracks` holds the added tracks, and may be null if there are none.
  // `delay` is the time in the file, in microseconds, that is zero on the pictures' clock.
  // Unless the video's `duration` is known and short, its packets wait in a journal until Finish(), when the longest
  // pause between two pictures shows how finely the file can count time.
  absl::Status Start(const AVCodecContext& video_encoder, std::shared_ptr<AuxTracks> aux_tracks, int64_t delay,
                     std::optional<Timestamp> duration);

  // Writes the encoder's packets, and after each what the aux tracks have brought so far.
  absl::Status Write(Packets pictures);

  // Ends the aux tracks and writes the index.
  absl::Status Finish();

  // Gives the finished file its name, as PendingFile::Commit() does.
  absl::Status Commit(const std::filesystem::path& name);

 private:
  Mp4File(const std::filesystem::path& destination, PendingFile file)
      : destination_(destination), action_("write " + destination.string()), file_(std::move(file)) {}

  absl::Status Check(int result) const { return LibavStatus(result, action_); }
  void KeepSubtitlesOff();
  void MeasureSample(const AVPacket& picture);
  int FinestTimeScale() const;
  absl::Status WriteHeader();
  absl::Status Put(Owned<AVPacket> packet);
  absl::Status CopyJournal();
  absl::Status WriteAuxTracks();
  absl::Status WriteAuxPacket(AuxTrackWriter& track, Owned<AVPacket> packet);

  const std::filesystem::path destination_;
  const std::string action_;  // For messages.
  PendingFile file_;
  std::shared_ptr<AuxTracks> aux_tracks_;
  std::vector<AuxTrackWriter> writers_;
  Owned<AVIOContext> bytes_;
  Owned<AVFormatContext> muxer_;
  std::optional<Mp4Journal> journal_;
  AVRational picture_unit_ = kMicroseconds;
  int64_t delay_ = 0;
  bool recording_ = false;
  bool has_timecode_ = false;
  bool own_tag_names_ = false;
  std::optional<int64_t> sample_start_;  // These two are in `picture_unit_`.
  int64_t longest_sample_ = 0;
};

}  // namespace fovea
