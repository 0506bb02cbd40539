#include "src/media/read/demuxer.h"

#include <span>

#include "fovea/base/status.h"
#include "src/media/still/formats.h"
#include "src/media/tags/source_facts.h"

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/time.h>
}

namespace fovea {
namespace {

absl::Status EncryptedVideo() {
  return InvalidArgument("its video is encrypted (DRM), and only its own player has the key; get a copy that is not");
}

// libav passes an MP4's track of chapter titles off as subtitles, unless it can go back to read it.
bool ListsChapters(const AVStream& stream, const AVFormatContext& format) {
  return stream.codecpar->codec_tag == MKTAG('t', 'e', 'x', 't') && format.nb_chapters > 0 &&
         stream.nb_frames == format.nb_chapters && format.pb != nullptr && format.pb->seekable == 0;
}

// An MP4 keeps WebVTT in boxes (ISO/IEC 14496-30). This gives a sample's text alone, one cue below the other, as
// libav's decoder wants it. A sample that only fills a pause gives an empty packet.
Owned<AVPacket> UnwrapWvtt(const AVPacket& sample) {
  constexpr size_t kBoxHeader = 8;
  std::string text;
  for (std::string_view rest = Bytes(sample); rest.size() >= kBoxHeader;) {
    const size_t size = AV_RB32(rest.data());
    if (size < kBoxHeader || size > rest.size()) break;
    const std::string_view type = rest.substr(4, 4);
    if (type == "payl") text.append(text.empty() ? "" : "\n").append(rest.substr(kBoxHeader, size - kBoxHeader));
    rest.remove_prefix(type == "vttc" ? kBoxHeader : size);  // A cue holds its payload.
  }
  Owned<AVPacket> cues = NewPacket(text);
  av_packet_copy_props(cues.get(), &sample);
  return cues;
}

}  // namespace

Demuxer::Demuxer(std::unique_ptr<Container> container) : container_(std::move(container)), truncation_(*container_) {
  if ((container_->format().iformat->flags & AVFMT_TS_DISCONT) != 0) jumps_.emplace();
}

absl::StatusOr<std::unique_ptr<Demuxer>> Demuxer::Open(const std::string& input, const ReaderOptions& options) {
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<Container> container, Container::Open(input, options));
  std::unique_ptr<Demuxer> demuxer(new Demuxer(std::move(container)));
  FOVEA_RETURN_IF_ERROR(demuxer->ChooseStreams());
  demuxer->info_ = {.live = demuxer->container_->IsLive(),
                    .duration = demuxer->container_->Duration(),
                    .has_sound = demuxer->sound_ != nullptr,
                    .track = demuxer->video_->index,
                    .crop = demuxer->video_header().crop};
  const AVRational rate = av_guess_frame_rate(&demuxer->container_->format(), demuxer->video_, nullptr);
  if (rate.num > 0 && rate.den > 0) demuxer->info_.frame_rate = {rate.num, rate.den};
  const AVColorTransferCharacteristic transfer = demuxer->video_->codecpar->color_trc;
  if (transfer != AVCOL_TRC_SMPTE2084 && transfer != AVCOL_TRC_ARIB_STD_B67) {
    demuxer->info_.icc_profile = IccProfileOf(*demuxer->video_);
  }
  if (demuxer->HoldsOnePicture()) demuxer->info_ = {.still = true};
  return demuxer;
}

absl::Status Demuxer::ChooseStreams() {
  AVFormatContext& format = container_->format();
  video_ = MainVideo(*container_);
  sound_ = MainSound(format, video_);
  if (video_ == nullptr) {
    return InvalidArgument("it holds {}; give a video or a still", sound_ ? "sound but no video" : "no video");
  }
  if (video_header().encrypted || container_->findings().key_missing) return EncryptedVideo();
  // The sound is read even if nobody keeps it, since a cut may fall within it.
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    if (stream != video_ && stream != sound_) stream->discard = AVDISCARD_ALL;
    if (ListsChapters(*stream, format)) stream->codecpar->codec_type = AVMEDIA_TYPE_DATA;
  }
  return absl::OkStatus();
}

bool Demuxer::HoldsOnePicture() {
  if (!container_->IsImages() && !container_->Is("gif,apng")) return false;
  while (read_ahead_.size() < 2) {
    Owned<AVPacket> packet = ReadVideo();
    if (!packet) return ending_->ok() || container_->IsImages();
    read_ahead_.push_back(std::move(packet));
  }
  return container_->IsImages() && !IsNextFrame(Bytes(*read_ahead_[0]), Bytes(*read_ahead_[1]));
}

std::shared_ptr<AuxTracks> Demuxer::KeepSound() {
  if (sound_ == nullptr) return nullptr;
  std::vector<AuxTrack> tracks;
  tracks.emplace_back(*sound_);
  return Keep(std::move(tracks));
}

std::shared_ptr<AuxTracks> Demuxer::KeepAllTracks() {
  std::vector<AuxTrack> tracks;
  for (AVStream* stream : std::span(format().streams, format().nb_streams)) {
    if (!IsAuxTrack(*stream) || !GoesWithVideo(*stream)) continue;
    stream->discard = AVDISCARD_DEFAULT;
    tracks.emplace_back(*stream);
    // Not in the stream itself, or libav would expect the blocks of WebM's own kind of WebVTT.
    if (container_->HeaderOf(*stream).webvtt) tracks.back().format->codec_id = AV_CODEC_ID_WEBVTT;
  }
  return Keep(std::move(tracks));
}

std::shared_ptr<AuxTracks> Demuxer::Keep(std::vector<AuxTrack> tracks) {
  auto kept = std::make_shared<AuxTracks>(std::move(tracks));
  aux_tracks_ = kept;
  return kept;
}

void Demuxer::SetSoundOrigin(int64_t origin) {
  if (const auto tracks = aux_tracks_.lock()) tracks->SetOrigin(origin);
}

SoundQueue& Demuxer::QueueSound() {
  using enum SoundQueue::Pace;
  const bool piped = !info_.duration && (format().pb == nullptr || format().pb->seekable == 0);
  return sound_queue_.emplace(info_.live ? kLive : piped ? kPipe : kFile);
}

Owned<AVPacket> Demuxer::Next() {
  if (sound_queue_) AwaitSound();
  if (read_ahead_.empty()) return ReadVideo();
  Owned<AVPacket> packet = std::move(read_ahead_.front());
  read_ahead_.pop_front();
  if (sound_queue_) sound_queue_->Pass(*packet);
  return packet;
}

void Demuxer::AwaitSound() {
  while (!ending_ && (read_ahead_.empty() || sound_queue_->IsAwaitedBy(read_ahead_))) {
    if (Owned<AVPacket> packet = ReadPacket()) read_ahead_.push_back(std::move(packet));
  }
  if (ending_ && absl::IsCancelled(*ending_)) read_ahead_.clear();
}

Owned<AVPacket> Demuxer::ReadVideo() {
  Owned<AVPacket> packet;
  while (!ending_ && !packet) packet = ReadPacket();
  return packet;
}

// Null unless the container's next packet is the video's.
Owned<AVPacket> Demuxer::ReadPacket() {
  Owned<AVPacket> packet = NewPacket();
  if (const int result = container_->Read(*packet); result < 0) {
    if (result != AVERROR_EOF || !DropEndedTrack()) ending_ = EndingStatus(result);
    return nullptr;
  }
  if (!truncation_.Accept(*packet)) return nullptr;
  const AVStream* stream = container_->format().streams[packet->stream_index];
  ToMicroseconds(*packet, stream->time_base);
  latest_times_[stream->index] = packet->pts;
  if (stream != video_) {
    ForwardAuxPacket(std::move(packet), *stream);
    return nullptr;
  }
  if (av_packet_get_side_data(packet.get(), AV_PKT_DATA_ENCRYPTION_INFO, nullptr) != nullptr) {
    ending_ = EncryptedVideo();  // Of a playlist, only the packets tell.
    return nullptr;
  }
  // For these libav makes times up. A network camera's JPEGs get the time at which they arrive; a bare stream gets
  // the rate that its decoder finds.
  if (info_.live && (container_->IsImages() || container_->Is("mpjpeg"))) {
    packet->pts = packet->dts = av_gettime_relative();
  } else if (container_->IsBareCodec()) {
    packet->pts = packet->dts = AV_NOPTS_VALUE;
    packet->duration = 0;
  }
  if (jumps_) jumps_->ShiftPicture(*packet);
  return packet;
}

void Demuxer::ForwardAuxPacket(Owned<AVPacket> packet, const AVStream& stream) {
  const std::shared_ptr<AuxTracks> tracks = aux_tracks_.lock();
  const bool queued = sound_queue_ && &stream == sound_;
  if (!tracks && !queued) return;
  const auto put = [&](const AVPacket& ready) {
    if (tracks) tracks->Put(ready);
    if (queued) sound_queue_->Put(ready);
  };
  if (stream.codecpar->codec_id == AV_CODEC_ID_WEBVTT && container_->Is("mp4")) packet = UnwrapWvtt(*packet);
  if (jumps_ && stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
    for (const Owned<AVPacket>& shifted : jumps_->ShiftSound(std::move(packet))) put(*shifted);
    return;
  }
  if (jumps_) jumps_->ShiftSubtitle(*packet);
  put(*packet);
}

// DASH reads the track that is furthest behind, and may end them all when that one does. False if no other is left.
bool Demuxer::DropEndedTrack() {
  if (!container_->Is("dash")) return false;
  std::vector<AVStream*> open;
  for (AVStream* stream : std::span(format().streams, format().nb_streams)) {
    if (stream->discard != AVDISCARD_ALL) open.push_back(stream);
  }
  if (open.size() < 2) return false;
  std::ranges::min(open, {}, [&](const AVStream* stream) { return latest_times_[stream->index]; })->discard =
      AVDISCARD_ALL;
  return true;
}

absl::Status Demuxer::EndingStatus(int error) const {
  if (error == AVERROR_EXIT) return absl::CancelledError();
  FOVEA_RETURN_IF_ERROR(container_->CertificateError());  // A playlist skips the segments that it cannot open.
  if (container_->findings().key_missing) return EncryptedVideo();
  if (info_.live && !container_->Ending().marked) {
    const AVIOContext* bytes = container_->format().pb;
    const bool hung_up = error == AVERROR_INVALIDDATA && bytes != nullptr && bytes->eof_reached != 0;
    if (error == AVERROR_EOF || hung_up) return absl::OkStatus();
    return Error(absl::StatusCode::kUnavailable, "the stream broke off ({})", ErrorText(error));
  }
  if (truncation_.LacksSegment()) return absl::DataLossError("a segment of its playlist is missing or truncated");
  if (truncation_.Truncated()) return absl::DataLossError("it is truncated");
  if (error == AVERROR_EOF) return absl::OkStatus();
  return Error(absl::StatusCode::kDataLoss, "it is truncated or damaged ({})", ErrorText(error));
}

}  // namespace fovea
