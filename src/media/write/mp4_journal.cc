#include "src/media/write/mp4_journal.h"

#include <algorithm>
#include <span>

#include "fovea/base/status.h"

extern "C" {
#include <libavutil/opt.h>
}

namespace fovea {

int64_t Mp4Journal::DecodingMicroseconds(const AVPacket& packet) const {
  const int index = packet.stream_index;  // The final muxer may choose other units, once it has begun.
  return av_rescale_q(packet.dts, reader_ ? tracks_[index].unit : final_.streams[index]->time_base, kMicroseconds);
}

absl::Status Mp4Journal::Write(Owned<AVPacket> packet) {
  constexpr int64_t kFragmentLength = 1'000'000;
  constexpr size_t kMaxWaiting = 4096;  // Sound may go on for hours between two pictures.
  FOVEA_RETURN_IF_ERROR(status_);
  const AVPacket& added = *waiting_.emplace_back(std::move(packet));
  if (added.stream_index != 0) {
    if (waiting_.size() < kMaxWaiting) return absl::OkStatus();
    return status_ = WriteFragment(/*last=*/false);
  }
  ++unread_pictures_;
  const int64_t time = DecodingMicroseconds(added);
  if (!fragment_start_) fragment_start_ = time;
  if (time - *fragment_start_ < kFragmentLength) return absl::OkStatus();
  fragment_start_ = time;
  return status_ = WriteFragment(/*last=*/false);
}

bool Mp4Journal::CanKeep(const AVStream& stream) const {
  const AVCodecParameters& format = *stream.codecpar;
  if (format.codec_type != AVMEDIA_TYPE_VIDEO && format.codec_type != AVMEDIA_TYPE_AUDIO) return false;
  // The header takes what it says of these from their first packets, of which E-AC-3 may need six.
  const bool needs_packets = format.codec_id == AV_CODEC_ID_AC3 || format.codec_id == AV_CODEC_ID_EAC3 ||
                             (format.codec_id == AV_CODEC_ID_AAC && format.extradata_size == 0);
  return !needs_packets || std::ranges::count(waiting_, stream.index, &AVPacket::stream_index) > 6;
}

absl::Status Mp4Journal::Begin() {
  int64_t shift = 250'000;  // A margin, since sound that comes later may start before zero.
  for (const Owned<AVPacket>& packet : waiting_) shift = std::max(shift, 1 - DecodingMicroseconds(*packet));
  writer_ = NewMuxer("mp4");
  writer_->pb = output_.io();
  writer_->avoid_negative_ts = AVFMT_AVOID_NEG_TS_DISABLED;
  for (const AVStream* stream : std::span(final_.streams, final_.nb_streams)) {
    Track& track = tracks_.emplace_back(Track{.unit = stream->time_base});
    if (!CanKeep(*stream)) continue;
    track.shift = av_rescale_q_rnd(shift, kMicroseconds, track.unit, AV_ROUND_UP);
    track.kept = &NewStream(*writer_);
    track.kept->time_base = track.unit;
    track.kept->disposition = stream->disposition;
    FOVEA_RETURN_IF_ERROR(Check(av_dict_copy(&track.kept->metadata, stream->metadata, 0)));
    av_dict_set(&track.kept->metadata, "timecode", nullptr, 0);  // It would ask for one more track.
    FOVEA_RETURN_IF_ERROR(Check(avcodec_parameters_copy(track.kept->codecpar, stream->codecpar)));
  }
  // Each fragment then states its own time, as it is given.
  LibavOptions options = {{"movflags", "frag_custom+delay_moov+frag_discont+default_base_moof"}, {"use_editlist", "0"}};
  FOVEA_RETURN_IF_ERROR(Check(avformat_write_header(writer_.get(), options.get())));
  writer_->flags |= AVFMT_FLAG_AUTO_BSF;  // The muxer has turned it off, but a broadcast's AAC needs it.
  return absl::OkStatus();
}

// Null ends the track. A fragment's last packet must last exactly until the next, or the muxer moves that one.
absl::Status Mp4Journal::Keep(Track& track, Owned<AVPacket> packet) {
  if (packet) {
    if (packet->pts > track.last_time) std::tie(track.last_time, track.last_duration) = {packet->pts, packet->duration};
    packet->pts += track.shift;
    packet->dts += track.shift;
    packet->stream_index = track.kept->index;
    av_packet_rescale_ts(packet.get(), track.unit, track.kept->time_base);
    if (track.newest) track.newest->duration = packet->dts - track.newest->dts;
    if (track.newest && track.newest->duration > kLongestSample) FOVEA_RETURN_IF_ERROR(LeapPause(track));
  }
  const Owned<AVPacket> ready = std::exchange(track.newest, std::move(packet));
  return ready ? Check(av_write_frame(writer_.get(), ready.get())) : absl::OkStatus();
}

// No sample lasts that long, but a fragment can start at any time. The muxer learns of that from an empty packet.
absl::Status Mp4Journal::LeapPause(Track& video) {
  const Owned<AVPacket> empty = NewPacket();
  video.newest->duration = kLongestSample / 2;
  empty->pts = empty->dts = video.newest->dts + video.newest->duration;
  FOVEA_RETURN_IF_ERROR(Keep(video, nullptr));
  FOVEA_RETURN_IF_ERROR(Flush());
  FOVEA_RETURN_IF_ERROR(Check(av_opt_set(writer_.get(), "movflags", "+frag_discont", AV_OPT_SEARCH_CHILDREN)));
  return Check(av_write_frame(writer_.get(), empty.get()));
}

absl::Status Mp4Journal::WriteFragment(bool last) {
  if (!writer_) FOVEA_RETURN_IF_ERROR(Begin());
  for (Owned<AVPacket>& packet : std::exchange(waiting_, {})) {
    if (Track& track = tracks_[packet->stream_index]; track.kept != nullptr) {
      FOVEA_RETURN_IF_ERROR(Keep(track, std::move(packet)));
    } else {
      in_memory_.push_back(std::move(packet));
    }
  }
  for (Track& track : tracks_) {
    if (last) FOVEA_RETURN_IF_ERROR(Keep(track, nullptr));
  }
  return Flush();
}

absl::Status Mp4Journal::Flush() {
  // The very first call writes the header alone.
  for (int call = 0; call < 2; ++call) FOVEA_RETURN_IF_ERROR(Check(av_write_frame(writer_.get(), nullptr)));
  avio_flush(output_.io());
  return file_.Append(std::exchange(fragment_, {}));
}

absl::Status Mp4Journal::End() {
  if (status_.ok() && std::exchange(fragment_start_, std::nullopt)) status_ = WriteFragment(/*last=*/true);
  return status_;
}

absl::Status Mp4Journal::Rewind() {
  FOVEA_RETURN_IF_ERROR(End());
  AVFormatContext* reader = nullptr;
  const std::string url = "file:" + file_.working_path().string();
  LibavOptions as_written = {{"fflags", "noparse+nofillin"}};
  const int result = avformat_open_input(&reader, url.c_str(), av_find_input_format("mp4"), as_written.get());
  FOVEA_RETURN_IF_ERROR(LibavStatus(result, "read " + file_.working_path().string()));
  reader_.reset(reader);
  if (reader->nb_streams != writer_->nb_streams) return Check(AVERROR_INVALIDDATA);
  for (size_t i = 0; i < tracks_.size(); ++i) {
    if (tracks_[i].kept == nullptr) continue;
    const AVCodecParameters& found = *reader->streams[tracks_[i].kept->index]->codecpar;
    SetExtradata(*final_.streams[i]->codecpar, {found.extradata, static_cast<size_t>(found.extradata_size)});
  }
  return absl::OkStatus();
}

absl::StatusOr<Owned<AVPacket>> Mp4Journal::Read() {
  Owned<AVPacket> packet = NewPacket();
  if (!in_memory_.empty() && DecodingMicroseconds(*in_memory_.front()) <= read_until_) {
    packet = std::move(in_memory_.front());
    in_memory_.pop_front();
  } else if (const int result = av_read_frame(reader_.get(), packet.get()); result >= 0) {
    const auto track = std::ranges::find(tracks_, writer_->streams[packet->stream_index], &Track::kept);
    av_packet_rescale_ts(packet.get(), reader_->streams[packet->stream_index]->time_base, track->unit);
    packet->stream_index = static_cast<int>(track - tracks_.begin());
    packet->pts -= track->shift;
    packet->dts -= track->shift;
    packet->duration = track->last_duration;  // A plain MP4 takes the others from the times.
    if (packet->stream_index == 0) --unread_pictures_;
    read_until_ = DecodingMicroseconds(*packet);
  } else if (result != AVERROR_EOF || unread_pictures_ != 0) {
    return LibavStatus(result, "read all of " + file_.working_path().string());
  } else {
    read_until_ = INT64_MAX;
    return in_memory_.empty() ? nullptr : Read();
  }
  av_packet_rescale_ts(packet.get(), tracks_[packet->stream_index].unit,
                       final_.streams[packet->stream_index]->time_base);
  return packet;
}

}  // namespace fovea
