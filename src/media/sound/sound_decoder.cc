#include "src/media/sound/sound_decoder.h"

#include <cstdlib>

#include "fovea/base/status.h"
#include "src/media/libav/log_listener.h"
#include "src/media/tracks/aux_tracks.h"
#include "src/media/tracks/track_converter.h"

namespace fovea {

SoundDecoder::SoundDecoder(const AVCodecParameters& format, Warning warn) : warn_(std::move(warn)) {
  const LogListener quiet;
  if (absl::StatusOr<Owned<AVCodecContext>> opened = OpenTrackDecoder(format); opened.ok()) {
    codec_ = *std::move(opened);
  } else {
    warn_(fmt::format("its sound ({}) cannot be decoded, so the lips alone tell who talks", FormatName(format)));
  }
}

Sound SoundDecoder::SpanBefore(Timestamp time, int64_t origin, SoundQueue& packets) {
  constexpr int64_t kMargin = 20'000;  // For the resampler's filter, and for rounded times.
  constexpr int kFailuresToWarn = 3;   // A broadcast may begin and end in the middle of a packet.
  const LogListener quiet;
  while (const Owned<AVPacket> packet = packets.TakeBefore(origin + time.count() + kMargin)) {
    const absl::Status status = Decode(*packet, origin);
    if (status.ok() || failures_ == kFailuresToWarn || ++failures_ < kFailuresToWarn) continue;
    warn_(fmt::format("its sound fails at {:.1f} s ({}); where it does, the lips alone tell who talks", Seconds(time),
                      Message(status)));
  }
  return buffer_.SpanBefore(time);
}

absl::Status SoundDecoder::Decode(const AVPacket& packet, int64_t origin) {
  // Of the packets that a broadcast sends together only the first has a time, and a position. libav works the others'
  // times out from the first rate that it saw, which may have changed since.
  constexpr int64_t kRounding = 100;
  const bool follows =
      packet.pos < 0 && packet.pts != AV_NOPTS_VALUE && packet_end_ && std::abs(packet.pts - *packet_end_) < kRounding;
  packet_end_.reset();
  absl::Status status = LibavStatus(avcodec_send_packet(codec_.get(), &packet), "decode it");
  while (avcodec_receive_frame(codec_.get(), frame_.get()) >= 0) {
    const std::optional<int64_t> start = frame_->pts == AV_NOPTS_VALUE || follows ? next_time_ : frame_->pts;
    if (!start || frame_->sample_rate <= 0) continue;
    next_time_ = *start + av_rescale(frame_->nb_samples, kMicroseconds.den, frame_->sample_rate);
    if (packet.pts != AV_NOPTS_VALUE) packet_end_ = packet.pts + packet.duration;
    status.Update(buffer_.Add(*frame_, Timestamp(*start - origin)));
  }
  return status;
}

}  // namespace fovea
