#include "src/media/write/mp4_file.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/media/libav/log_listener.h"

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
  file->recording_ = recording;
  if (recording) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile unfinished, PendingFile::CreateUnfinished(destination));
    file->journal_.emplace(std::move(unfinished), *file->muxer_);
  }
  return file;
}

absl::Status Mp4File::AddTrack(const AuxTrack& track, TrackOptions options) {
  FOVEA_ASSIGN_OR_RETURN(AuxTrackWriter writer, AuxTrackWriter::Open(track, std::move(options)));
  writer.Describe(NewStream(*muxer_));
  writers_.push_back(std::move(writer));
  return absl::OkStatus();
}

// Unless some subtitles are the default, the muxer switches the first ones on. So the default goes to a track that
// stays empty, and which it therefore leaves out.
void Mp4File::KeepSubtitlesOff() {
  const auto has_subtitles = [](const AuxTrackWriter& track) {
    return track.format().codec_type == AVMEDIA_TYPE_SUBTITLE;
  };
  if (std::ranges::none_of(writers_, has_subtitles)) return;
  if (std::ranges::any_of(writers_, [&](const AuxTrackWriter& track) {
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

absl::Status Mp4File::Start(const AVCodecContext& video_encoder, std::shared_ptr<AuxTracks> aux_tracks, int64_t delay,
                            std::optional<Timestamp> duration) {
  aux_tracks_ = std::move(aux_tracks);
  delay_ = delay;
  has_timecode_ = !TagOf(video().metadata, "timecode").empty();
  video().time_base = picture_unit_ = video_encoder.time_base;
  FOVEA_RETURN_IF_ERROR(Check(CopyParameters(video_encoder, video())));
  // Apple's players know HEVC by this name alone.
  if (video_encoder.codec_id == AV_CODEC_ID_HEVC) video().codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  KeepSubtitlesOff();
  if (journal_) return absl::OkStatus();
  if (duration && av_rescale_q(duration->count(), kMicroseconds, picture_unit_) < kLongestSample / 2) {
    return WriteHeader();
  }
  FOVEA_ASSIGN_OR_RETURN(PendingFile hidden, PendingFile::Create(destination_));
  journal_.emplace(std::move(hidden), *muxer_);
  return absl::OkStatus();
}

// A track of time code is one sample as long as the video, and counts in the video's unit.
void Mp4File::MeasureSample(const AVPacket& picture) {
  if (!sample_start_) sample_start_ = picture.dts;
  longest_sample_ = std::max(longest_sample_, picture.dts + (has_timecode_ ? picture.duration : 0) - *sample_start_);
  if (!has_timecode_) sample_start_ = picture.dts;
}

int Mp4File::FinestTimeScale() const {
  for (const int ticks : {picture_unit_.den, 90'000, 30'000, 10'000, 1000, 100, 10}) {
    if (ticks <= picture_unit_.den && av_rescale(longest_sample_, ticks, picture_unit_.den) <= kLongestSample)
      return ticks;
  }
  return 1;
}

absl::Status Mp4File::WriteHeader() {
  const LogListener quiet;
  LibavOptions options = {
      {"movflags", own_tag_names_ ? "faststart+prefer_icc+use_metadata_tags" : "faststart+prefer_icc"},
      {"video_track_timescale", std::to_string(FinestTimeScale())}};
  // The muxer lets a track refer to time code or to the track of chapters' titles, which passes for subtitles if none
  // does. So with a lone video it learns the titles only after the header, for the list of chapters that it writes at
  // the end.
  const std::span chapters(muxer_->chapters, has_timecode_ && writers_.empty() ? muxer_->nb_chapters : 0);
  std::vector<AVDictionary*> titles;
  for (AVChapter* chapter : chapters) titles.push_back(std::exchange(chapter->metadata, nullptr));
  const int result = avformat_write_header(muxer_.get(), options.get());
  for (size_t i = 0; i < titles.size(); ++i) chapters[i]->metadata = titles[i];
  return Check(result);
}

absl::Status Mp4File::Put(Owned<AVPacket> packet) {
  return journal_ ? journal_->Write(std::move(packet)) : Check(av_interleaved_write_frame(muxer_.get(), packet.get()));
}

absl::Status Mp4File::Write(Packets pictures) {
  const LogListener quiet;
  const int64_t picture_delay = av_rescale_q_rnd(delay_, kMicroseconds, picture_unit_, AV_ROUND_UP);
  for (Owned<AVPacket>& packet : pictures) {
    MeasureSample(*packet);
    if (!journal_ && longest_sample_ > kLongestSample) {
      return InvalidArgument("it lasts hours longer than its header says; give it through a pipe");
    }
    packet->pts += picture_delay;
    packet->dts += picture_delay;
    packet->stream_index = video().index;
    FOVEA_RETURN_IF_ERROR(Put(std::move(packet)));
    FOVEA_RETURN_IF_ERROR(WriteAuxTracks());
  }
  return absl::OkStatus();
}

absl::Status Mp4File::WriteAuxTracks() {
  while (aux_tracks_) {
    FOVEA_ASSIGN_OR_RETURN(Packets packets, aux_tracks_->Take());
    if (packets.empty()) break;
    for (Owned<AVPacket>& packet : packets) {
      const auto track = std::ranges::find(writers_, &aux_tracks_->tracks()[packet->stream_index],
                                           [](const AuxTrackWriter& writer) { return &writer.source(); });
      packet->dts = packet->pts += delay_;
      if (track != writers_.end()) FOVEA_RETURN_IF_ERROR(WriteAuxPacket(*track, std::move(packet)));
    }
  }
  return absl::OkStatus();
}

absl::Status Mp4File::WriteAuxPacket(AuxTrackWriter& track, Owned<AVPacket> packet) {
  FOVEA_ASSIGN_OR_RETURN(Packets packets, track.Convert(std::move(packet)));
  for (Owned<AVPacket>& ready : packets) FOVEA_RETURN_IF_ERROR(Put(std::move(ready)));
  return absl::OkStatus();
}

absl::Status Mp4File::CopyJournal() {
  FOVEA_RETURN_IF_ERROR(journal_->Rewind());
  FOVEA_RETURN_IF_ERROR(WriteHeader());
  for (int64_t last_picture = INT64_MIN;;) {
    FOVEA_ASSIGN_OR_RETURN(const Owned<AVPacket> packet, journal_->Read());
    if (!packet) return absl::OkStatus();
    if (packet->stream_index == video().index) {  // A coarser unit may have made two times equal.
      last_picture = packet->dts = std::max(packet->dts, last_picture + 1);
      packet->pts = std::max(packet->pts, packet->dts);
    }
    FOVEA_RETURN_IF_ERROR(Check(av_interleaved_write_frame(muxer_.get(), packet.get())));
  }
}

absl::Status Mp4File::Finish() {
  const LogListener quiet;
  FOVEA_RETURN_IF_ERROR(WriteAuxTracks());
  for (AuxTrackWriter& track : writers_) FOVEA_RETURN_IF_ERROR(WriteAuxPacket(track, nullptr));
  if (journal_) FOVEA_RETURN_IF_ERROR(CopyJournal());
  if (!recording_) journal_.reset();
  FOVEA_RETURN_IF_ERROR(Check(av_write_trailer(muxer_.get())));
  return Check(avio_close(bytes_.release()));
}

absl::Status Mp4File::Commit(const std::filesystem::path& name) {
  if (!recording_) return file_.Commit(name);
  FOVEA_RETURN_IF_ERROR(file_.CommitDurably(name));  // Or a power cut could take both.
  journal_->Discard();
  return absl::OkStatus();
}

}  // namespace fovea
