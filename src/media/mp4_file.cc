#include "src/media/mp4_file.h"

#include <algorithm>

#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<std::unique_ptr<Mp4File>> Mp4File::Create(const std::filesystem::path& destination,
                                                         std::shared_ptr<SideTracks> side_tracks) {
  FOVEA_ASSIGN_OR_RETURN(PendingFile pending, PendingFile::Create(destination));
  std::unique_ptr<Mp4File> file(new Mp4File(destination, std::move(pending), std::move(side_tracks)));
  // The muxer opens this name a second time, to move the index to the front.
  const std::string url = "file:" + file->file_.working_path().string();
  AVFormatContext* muxer = nullptr;
  FOVEA_RETURN_IF_ERROR(file->Check(avformat_alloc_output_context2(&muxer, nullptr, "mp4", url.c_str())));
  file->muxer_.reset(muxer);
  muxer->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // For FLAC, which later FFmpegs write without it.
  FOVEA_RETURN_IF_ERROR(file->Check(avio_open(&muxer->pb, url.c_str(), AVIO_FLAG_WRITE)));
  file->bytes_.reset(muxer->pb);
  file->AddStream();
  return file;
}

AVStream& Mp4File::AddStream() {
  AVStream* stream = avformat_new_stream(muxer_.get(), nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  return *stream;
}

absl::StatusOr<AVCodecID> Mp4File::AddTrack(const SideTrack& track, TrackGoal goal) {
  FOVEA_ASSIGN_OR_RETURN(SideTrackWriter writer, SideTrackWriter::Open(track, goal));
  writer.Describe(AddStream());
  return writers_.emplace_back(std::move(writer)).format().codec_id;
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
  AVStream& empty = AddStream();
  empty.codecpar->codec_type = AVMEDIA_TYPE_SUBTITLE;
  empty.codecpar->codec_id = AV_CODEC_ID_DVD_SUBTITLE;
  empty.time_base = {1, 1000};
  empty.disposition = AV_DISPOSITION_DEFAULT;
}

absl::Status Mp4File::Start(const AVCodecContext& video_encoder, int64_t delay) {
  delay_ = delay;
  video().time_base = picture_unit_ = video_encoder.time_base;
  FOVEA_RETURN_IF_ERROR(Check(avcodec_parameters_from_context(video().codecpar, &video_encoder)));
  // Apple's players know HEVC by this name alone.
  if (video_encoder.codec_id == AV_CODEC_ID_HEVC) video().codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  KeepSubtitlesOff();
  return Check(avformat_write_header(muxer_.get(), LibavOptions{{"movflags", "faststart"}}.get()));
}

absl::Status Mp4File::Write(const Packets& pictures) {
  const int64_t picture_delay = av_rescale_q_rnd(delay_, kMicroseconds, video().time_base, AV_ROUND_UP);
  for (const Owned<AVPacket>& packet : pictures) {
    av_packet_rescale_ts(packet.get(), picture_unit_, video().time_base);
    packet->pts += picture_delay;
    packet->dts += picture_delay;
    packet->stream_index = video().index;
    FOVEA_RETURN_IF_ERROR(Check(av_interleaved_write_frame(muxer_.get(), packet.get())));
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
  FOVEA_ASSIGN_OR_RETURN(const Packets packets, track.Convert(std::move(packet)));
  for (const Owned<AVPacket>& ready : packets) {
    FOVEA_RETURN_IF_ERROR(Check(av_interleaved_write_frame(muxer_.get(), ready.get())));
  }
  return absl::OkStatus();
}

absl::Status Mp4File::Finish() {
  for (SideTrackWriter& track : writers_) FOVEA_RETURN_IF_ERROR(WriteSide(track, nullptr));
  FOVEA_RETURN_IF_ERROR(Check(av_write_trailer(muxer_.get())));
  return Check(avio_close(bytes_.release()));
}

}  // namespace fovea
