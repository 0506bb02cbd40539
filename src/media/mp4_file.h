#pragma once

#include <filesystem>

#include "fovea/base/pending_file.h"
#include "src/media/side_track_writer.h"

namespace fovea {

// An MP4 with its index first: one video, and a source's sound and subtitles. It is discarded unless it is committed.
class Mp4File {
 public:
  // `side_tracks` may be null.
  static absl::StatusOr<std::unique_ptr<Mp4File>> Create(const std::filesystem::path& destination,
                                                         std::shared_ptr<SideTracks> side_tracks);

  // Before Start(): writes one of the side tracks too, in the returned codec.
  absl::StatusOr<AVCodecID> AddTrack(const SideTrack& track, TrackGoal goal);
  const std::vector<SideTrackWriter>& tracks() const { return writers_; }

  // Before Start(): for tags, chapters and side data.
  AVFormatContext& header() { return *muxer_; }
  AVStream& video() { return *muxer_->streams[0]; }

  // `delay` is the time in the file, in microseconds, that is zero on the pictures' clock.
  absl::Status Start(const AVCodecContext& video_encoder, int64_t delay);

  // Writes the encoder's packets, and what the side tracks have brought so far.
  absl::Status Write(const Packets& pictures);

  // Ends the side tracks and writes the index.
  absl::Status Finish();

  // Gives the finished file its name.
  absl::Status Commit() { return file_.Commit(); }

 private:
  Mp4File(const std::filesystem::path& destination, PendingFile file, std::shared_ptr<SideTracks> side_tracks)
      : action_("write " + destination.string()), file_(std::move(file)), side_tracks_(std::move(side_tracks)) {}

  absl::Status Check(int result) const { return LibavStatus(result, action_); }
  AVStream& AddStream();
  void KeepSubtitlesOff();
  absl::Status WriteSide(SideTrackWriter& track, Owned<AVPacket> packet);

  const std::string action_;  // For messages.
  PendingFile file_;
  const std::shared_ptr<SideTracks> side_tracks_;
  std::vector<SideTrackWriter> writers_;
  Owned<AVIOContext> bytes_;
  Owned<AVFormatContext> muxer_;
  AVRational picture_unit_ = kMicroseconds;
  int64_t delay_ = 0;
};

}  // namespace fovea
