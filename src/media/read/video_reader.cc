#include "src/media/read/video_reader.h"

#include "fovea/base/status.h"
#include "src/media/sound/sound_decoder.h"

namespace fovea {
namespace {

class VideoReader : public MediaReader {
 public:
  VideoReader(std::string name, std::unique_ptr<Demuxer> demuxer, std::unique_ptr<PictureDecoder> decoder,
              const ReaderOptions& options, OriginalSink originals)
      : name_(std::move(name)),
        demuxer_(std::move(demuxer)),
        decoder_(std::move(decoder)),
        originals_(std::move(originals)),
        on_warning_(options.on_warning),
        may_listen_(!options.ignore_sound && demuxer_->sound() != nullptr),
        info_(demuxer_->info()) {}

  const MediaInfo& info() const override { return info_; }
  std::shared_ptr<AuxTracks> KeepSound() override {
    return originals_ ? demuxer_->KeepAllTracks() : demuxer_->KeepSound();
  }
  StreamEnding ending() const override { return demuxer_->stream_ending(); }

  void Listen() override {
    if (!std::exchange(may_listen_, false)) return;
    sound_.emplace(*demuxer_->sound()->codecpar, [this](const std::string& line) {
      if (on_warning_) on_warning_(fmt::format("{}: {}", name_, line));
    });
    if (sound_->is_open()) sound_packets_ = &demuxer_->QueueSound();
  }

  absl::StatusOr<std::optional<TimedPicture>> Next() override {
    std::optional<DecodedPicture> decoded;
    while (!(decoded = decoder_->Take()) && !drained_) DecodePacket();
    if (!decoded) {
      FOVEA_RETURN_IF_ERROR(WithContext(FinalStatus(), name_));
      return std::nullopt;
    }
    last_time_ = Timestamp(clock_.Next(decoded->best_time, decoded->duration));
    if (pictures_++ == 0) demuxer_->SetSoundOrigin(clock_.origin());
    TimedPicture timed = {std::move(decoded->picture), last_time_};
    if (originals_) originals_({timed, std::move(decoded->original), decoded->duration});
    if (sound_packets_ != nullptr) timed.sound = sound_->SpanBefore(last_time_, clock_.origin(), *sound_packets_);
    return timed;
  }

 private:
  void DecodePacket() {
    const Owned<AVPacket> packet = limit_error_.ok() ? demuxer_->Next() : nullptr;
    if (packet && pictures_ == 0) CheckStart(*packet);
    const absl::Status status = decoder_->Decode(packet.get());
    drained_ = !packet;
    if (absl::IsResourceExhausted(status)) limit_error_.Update(status);
    if (decoder_->TakeConcealed() || !status.ok()) NoteDamage();
  }

  // A recording may start anywhere, and then its first packets refer to pictures that it does not have.
  void CheckStart(const AVPacket& packet) {
    if (!first_pts_) {
      first_pts_ = packet.pts;
      starts_cleanly_ = (packet.flags & AV_PKT_FLAG_KEY) != 0;
      info_.starts_between_key_frames = !starts_cleanly_;
    }
    if (packet.pts == AV_NOPTS_VALUE || packet.pts < *first_pts_) starts_cleanly_ = false;
  }

  // A live stream is expected to lose packets.
  void NoteDamage() {
    if ((pictures_ > 0 || starts_cleanly_) && !info().live && !first_damage_) first_damage_ = last_time_;
  }

  absl::Status FinalStatus() const {
    FOVEA_RETURN_IF_ERROR(limit_error_);
    const absl::Status& ending = demuxer_->ending();
    if (absl::IsCancelled(ending)) return absl::OkStatus();
    if (absl::IsInvalidArgument(ending)) return ending;
    const std::string of_total = info().duration ? fmt::format(" of {:.2f} s", Seconds(*info().duration)) : "";
    const std::string progress = fmt::format("read {} frames, up to {:.2f} s{}; {}", pictures_, Seconds(last_time_),
                                             of_total, info().live ? "check the sender" : "get the file again");
    if (!ending.ok()) return Error(ending.code(), "{}: {}", Message(ending), progress);
    if (first_damage_) {
      return Error(absl::StatusCode::kDataLoss, "it is truncated or damaged after {:.2f} s: {}",
                   Seconds(*first_damage_), progress);
    }
    if (pictures_ == 0 && info_.starts_between_key_frames) {
      return absl::DataLossError(
          "it is truncated: it starts between key frames, and ends before the next; record for longer");
    }
    if (pictures_ == 0) return Error(absl::StatusCode::kDataLoss, "it is truncated or damaged: {}", progress);
    return absl::OkStatus();
  }

  const std::string name_;
  const std::unique_ptr<Demuxer> demuxer_;
  const std::unique_ptr<PictureDecoder> decoder_;
  const OriginalSink originals_;
  const SoundDecoder::Warning on_warning_;
  bool may_listen_;
  std::optional<SoundDecoder> sound_;
  SoundQueue* sound_packets_ = nullptr;  // The demuxer's.
  MediaInfo info_;
  PictureClock clock_;
  int64_t pictures_ = 0;
  Timestamp last_time_{};
  std::optional<int64_t> first_pts_;
  bool starts_cleanly_ = false;
  std::optional<Timestamp> first_damage_;
  absl::Status limit_error_;  // A picture was past the limits.
  bool drained_ = false;
};

// libav may work the pixels' shape out as if the container's display size were that of the uncropped picture.
AVRational PixelAspectOf(const AVStream& video, const TrackHeader& header) {
  constexpr int kLargestTerm = 1 << 16;
  if (!header.crop || header.shown_aspect == 0) return video.sample_aspect_ratio;
  return av_d2q(header.shown_aspect / header.crop->shown.size().aspectRatio(), kLargestTerm);
}

}  // namespace

DecoderOptions DecodingOf(const Demuxer& demuxer, const ReaderOptions& options) {
  return {.limits = demuxer.info().still ? options.limits : options.limits.ForVideo(),
          .threads = options.threads,
          .low_delay = demuxer.info().live,
          .orientation = OrientationOf(demuxer.video()),
          .pixel_aspect = PixelAspectOf(demuxer.video(), demuxer.video_header()),
          .crop = demuxer.info().crop,
          .alpha_beside = av_dict_get(demuxer.video().metadata, "alpha_mode", nullptr, 0) != nullptr};
}

absl::StatusOr<std::unique_ptr<MediaReader>> ReadVideo(std::string name, std::unique_ptr<Demuxer> demuxer,
                                                       const ReaderOptions& options, OriginalSink originals) {
  DecoderOptions decoding = DecodingOf(*demuxer, options);
  decoding.keep_originals = originals != nullptr;
  FOVEA_ASSIGN_OR_RETURN(auto decoder, PictureDecoder::Open(*demuxer->video().codecpar, decoding));
  return std::make_unique<VideoReader>(std::move(name), std::move(demuxer), std::move(decoder), options,
                                       std::move(originals));
}

}  // namespace fovea
