#include "src/media/sound/sound_decoder.h"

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
  absl::Status status = LibavStatus(avcodec_send_packet(codec_.get(), &packet), "decode it");
  while (avcodec_receive_frame(codec_.get(), frame_.get()) >= 0) {
    const std::optional<int64_t> start = frame_->pts != AV_NOPTS_VALUE ? frame_->pts : next_time_;
    if (!start || frame_->sample_rate <= 0) continue;
    next_time_ = *start + av_rescale(frame_->nb_samples, kMicroseconds.den, frame_->sample_rate);
    status.Update(buffer_.Add(*frame_, Timestamp(*start - origin)));
  }
  return status;
}

}  // namespace fovea
