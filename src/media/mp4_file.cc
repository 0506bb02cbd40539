#include "src/media/mp4_file.h"

#include <algorithm>

#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<std::unique_ptr<Mp4File>> Mp4File::Create(const std::filesystem::path& destination, bool recording) {
  FOVEA_ASSIGN_OR_RETURN(PendingFile pending, PendingFile::Create(destination));
  std::unique_ptr<Mp4File> file(new Mp4File(destination, std::move(pending)));
  // The muxer opens this name a second time, to move the index to the front.
  const std::string url = "file:" + file->file_.working_path().string();
  file->muxer_ = NewMuxer("mp4", url.c_str());
  FOVEA_RETURN_IF_ERROR(file->Check(avio_open(&file->muxer_->pb, url.c_str(), AVIO_FLAG_WRITE)));
  file->bytes_.reset(file->muxer_->pb);
  NewStream(*file->muxer_);
  if (recording) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile unfinished, PendingFile::CreateUnfinished(destination));
    file->journal_.emplace(std::move(unfinished), *file->muxer_);
  }
  return file;
}

absl::Status Mp4File::AddTrack(const SideTrack& track, TrackGoal goal) {
  FOVEA_ASSIGN_OR_RETURN(SideTrackWriter writer, SideTrackWriter::Open(track, goal));
  writer.Describe(NewStream(*muxer_));
  writers_.push_back(std::move(writer));
  return absl::OkStatus();
}

// Unless some subtitles are the default, the muxer switches the first ones on. So the default goes to a track that
// stays empty, and which it therefore leaves out.
void Mp4File::KeepSubtitlesOff() {
  const auto has_subtitles = [](const SideTrackWriter& track) {
    return track.format().codec_type == AVMEDIA_TYPE_SUBTITLE;
  };
  if (std::ranges::none_of(writers_, has_subtitles)) return;
  if (std::ranges::any_of(writers_, [&](const SideTrackWriter& track) {
        return has_subtitles(track) && (track.source().disposition & AV_DISPOSITION_DEFAULT) != 0;
      })) {
    return;
  }
  AVStream& empty = NewStream(*muxer_);
  empty.codecpar->codec_type = AVMEDIA_TYPE_SUBTITLE;
  empty.codecpar->codec_id = AV_CODEC_ID_DVD_SUBTITLE;
  empty.time_base = {1, 1000};
  empty.disposition = AV_DISPOSITION_DEFAULT;
}

absl::Status Mp4File::Start(const AVCodecContext& video_encoder, std::shared_ptr<SideTracks> side_tracks,
                            int64_t delay) {
  side_tracks_ = std::move(side_tracks);
  delay_ = delay;
  video().time_base = picture_unit_ = video_encoder.time_base;
  FOVEA_RETURN_IF_ERROR(Check(avcodec_parameters_from_context(video().codecpar, &video_encoder)));
  // Apple's players know HEVC by this name alone.
  if (video_encoder.codec_id == AV_CODEC_ID_HEVC) video().codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  KeepSubtitlesOff();
  return journal_ ? absl::OkStatus() : WriteHeader();
}

absl::Status Mp4File::WriteHeader() {
  return Check(avformat_write_header(muxer_.get(), LibavOptions{{"movflags", "faststart"}}.get()));
}

absl::Status Mp4File::Put(Owned<AVPacket> packet) {
  return journal_ ? journal_->Write(std::move(packet)) : Check(av_interleaved_write_frame(muxer_.get(), packet.get()));
}

absl::Status Mp4File::Write(Packets pictures) {
  const int64_t picture_delay = av_rescale_q_rnd(delay_, kMicroseconds, video().time_base, AV_ROUND_UP);
  for (Owned<AVPacket>& packet : pictures) {
    av_packet_rescale_ts(packet.get(), picture_unit_, video().time_base);
    packet->pts += picture_delay;
    packet->dts += picture_delay;
    packet->stream_index = video().index;
    FOVEA_RETURN_IF_ERROR(Put(std::move(packet)));
  }
  while (side_tracks_) {
    FOVEA_ASSIGN_OR_RETURN(Packets packets, side_tracks_->Take());
    if (packets.empty()) break;
    for (Owned<AVPacket>& packet : packets) {
      const auto track = std::ranges::find(writers_, &side_tracks_->tracks()[packet->stream_index],
                                           [](const SideTrackWriter& writer) { return &writer.source(); });
      packet->dts = packet->pts += delay_;
      if (track != writers_.end()) FOVEA_RETURN_IF_ERROR(WriteSide(*track, std::move(packet)));
    }
  }
  return absl::OkStatus();
}

absl::Status Mp4File::WriteSide(SideTrackWriter& track, Owned<AVPacket> packet) {
  FOVEA_ASSIGN_OR_RETURN(Packets packets, track.Convert(std::move(packet)));
  for (Owned<AVPacket>& ready : packets) FOVEA_RETURN_IF_ERROR(Put(std::move(ready)));
  return absl::OkStatus();
}

absl::Status Mp4File::CopyJournal() {
  FOVEA_RETURN_IF_ERROR(journal_->Rewind());
  FOVEA_RETURN_IF_ERROR(WriteHeader());
  for (;;) {
    FOVEA_ASSIGN_OR_RETURN(const Owned<AVPacket> packet, journal_->Read());
    if (!packet) return absl::OkStatus();
    FOVEA_RETURN_IF_ERROR(Check(av_interleaved_write_frame(muxer_.get(), packet.get())));
  }
}

absl::Status Mp4File::Finish() {
  for (SideTrackWriter& track : writers_) FOVEA_RETURN_IF_ERROR(WriteSide(track, nullptr));
  if (journal_) FOVEA_RETURN_IF_ERROR(CopyJournal());
  FOVEA_RETURN_IF_ERROR(Check(av_write_trailer(muxer_.get())));
  return Check(avio_close(bytes_.release()));
}

absl::Status Mp4File::Commit(const std::filesystem::path& name) {
  if (!journal_) return file_.Commit(name);
  FOVEA_RETURN_IF_ERROR(file_.CommitDurably(name));  // Or a power cut could take both.
  journal_->Discard();
  return absl::OkStatus();
}

}  // namespace fovea
