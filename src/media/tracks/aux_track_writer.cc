#include "src/media/tracks/aux_track_writer.h"

#include <algorithm>
#include <cstdlib>

#include "fovea/base/status.h"
#include "src/media/libav/encoding.h"
#include "src/media/tags/source_tags.h"

namespace fovea {

absl::StatusOr<AuxTrackWriter> AuxTrackWriter::Open(const AuxTrack& track, TrackOptions options) {
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<TrackConverter> converter, OpenTrackConverter(*track.format, options.goal));
  return AuxTrackWriter(track, std::move(options), std::move(converter));
}

void AuxTrackWriter::Describe(AVStream& stream) {
  stream_ = &stream;
  if (avcodec_parameters_copy(stream.codecpar, &format()) < 0) throw std::bad_alloc();
  stream.time_base = {1, format().codec_type == AVMEDIA_TYPE_AUDIO ? format().sample_rate : 1000};
  stream.disposition = source_->disposition;
  if (!source_->language.empty()) av_dict_set(&stream.metadata, "language", source_->language.c_str(), 0);
  SetTitle(stream, options_.title);
}

std::optional<std::string> AuxTrackWriter::Damage() const {
  if (converter_->losses() == 0) return std::nullopt;
  return fmt::format(
      "{} lost {} {}", source_->Name(), converter_->losses(),
      source_->is_sound() ? "damaged packets, which are silent now" : "cues that were damaged or did not fit");
}

absl::StatusOr<Packets> AuxTrackWriter::Convert(Owned<AVPacket> packet) {
  had_sound_ = had_sound_ || (packet && format().codec_type == AVMEDIA_TYPE_AUDIO);
  absl::StatusOr<Packets> converted = converter_->Convert(std::move(packet));
  if (!converted.ok()) return WithContext(converted.status(), source_->Name());
  Packets placed;
  for (Owned<AVPacket>& next : *converted) {
    if (format().codec_id == AV_CODEC_ID_MOV_TEXT && !KeepsCue(Bytes(*next))) continue;
    av_packet_rescale_ts(next.get(), kMicroseconds, stream_->time_base);
    if (!(format().codec_type == AVMEDIA_TYPE_AUDIO ? PlaceSound(*next) : PlaceSubtitle(*next))) continue;
    next->stream_index = stream_->index;
    next->duration = std::min(next->duration, kLongestSample);
    if (source_->is_sound()) BridgePause(*next, placed);
    last_start_ = next->dts = next->pts;
    last_duration_ = next->duration;
    placed.push_back(std::move(next));
  }
  return placed;
}

bool AuxTrackWriter::KeepsCue(std::string_view sample) {
  if (sample.find_first_not_of('\0') == std::string_view::npos) return false;  // The muxer fills the pauses itself.
  if (options_.keep_private_cues || !IsPrivateCue(sample)) return true;
  ++private_cues_;
  return false;
}

bool AuxTrackWriter::PlaceSound(AVPacket& packet) {
  const int64_t millisecond = format().sample_rate / 1000;
  // Sound from before time zero is left out, but for what its decoder needs to settle.
  if (packet.pts + packet.duration < -100 * millisecond) return false;
  // Matroska rounds times to milliseconds, which an MP4 would play as gaps and overlaps.
  const int samples = av_get_audio_frame_duration2(stream_->codecpar, packet.size);
  if (samples > 0 && std::abs(samples - packet.duration) <= millisecond) packet.duration = samples;
  if (!last_start_) return true;
  const int64_t expected = *last_start_ + last_duration_;
  if (last_duration_ > 0 && std::abs(packet.pts - expected) <= millisecond) packet.pts = expected;
  return packet.pts > *last_start_ + last_duration_ / 2;  // Sound overlaps itself where streams were joined.
}

// At 48 kHz a sample can last for 12 hours. A longer pause is cut up by copies of the packet that ends it.
void AuxTrackWriter::BridgePause(const AVPacket& next, Packets& placed) const {
  for (int64_t time = last_start_.value_or(next.pts) + kLongestSample; time < next.pts; time += kLongestSample) {
    AVPacket& copy = *placed.emplace_back(NewPacket(Bytes(next)));
    av_packet_copy_props(&copy, &next);
    copy.pts = copy.dts = time;
  }
}

bool AuxTrackWriter::PlaceSubtitle(AVPacket& packet) {
  const int64_t end = packet.pts + packet.duration;
  const int64_t earliest = last_start_ ? *last_start_ + 1 : 0;
  if (packet.pts >= earliest) return true;
  packet.pts = earliest;
  packet.duration = end - earliest;
  return packet.duration > 0;
}

}  // namespace fovea
