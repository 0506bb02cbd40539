#include "fovea/media/writer.h"

#include "fovea/base/pending_file.h"
#include "fovea/base/status.h"
#include "src/media/picture_encoder.h"
#include "src/media/sound_track.h"
#include "src/media/sound_transcoder.h"

namespace fovea {
namespace {

// Sound from before the first picture is left out, but for this much, which its decoder needs to settle.
constexpr int64_t kSoundLeadIn = 100'000;

class Mp4Writer : public VideoWriter {
 public:
  Mp4Writer(const std::filesystem::path& destination, PendingFile file, std::shared_ptr<SoundTrack> sound,
            WriterOptions options)
      : action_("write " + destination.string()),
        options_(std::move(options)),
        file_(std::move(file)),
        sound_(std::move(sound)) {}

  absl::Status Write(const TimedPicture& frame) override {
    if (!encoder_) FOVEA_RETURN_IF_ERROR(Start(frame.picture));
    return Advance(&frame);
  }

  absl::Status Finish() override {
    if (!encoder_) return Error(absl::StatusCode::kFailedPrecondition, "cannot {}: there is no picture", action_);
    FOVEA_RETURN_IF_ERROR(Advance(nullptr));
    encoder_.reset();
    FOVEA_RETURN_IF_ERROR(Check(av_write_trailer(muxer_.get())));
    FOVEA_RETURN_IF_ERROR(Check(avio_close(bytes_.release())));
    return file_.Commit();
  }

 private:
  absl::Status Check(int result) const { return LibavStatus(result, action_); }

  absl::Status Start(const Picture& first) {
    FOVEA_ASSIGN_OR_RETURN(PictureEncoder encoder, PictureEncoder::Open(first, options_));
    // The muxer opens this name a second time, to move the index to the front.
    const std::string url = "file:" + file_.working_path().string();
    AVFormatContext* muxer = nullptr;
    FOVEA_RETURN_IF_ERROR(Check(avformat_alloc_output_context2(&muxer, nullptr, "mp4", url.c_str())));
    muxer_.reset(muxer);
    FOVEA_RETURN_IF_ERROR(Check(avio_open(&muxer->pb, url.c_str(), AVIO_FLAG_WRITE)));
    bytes_.reset(muxer->pb);

    video_stream_ = AddStream(kMicroseconds);
    FOVEA_RETURN_IF_ERROR(Check(avcodec_parameters_from_context(video_stream_->codecpar, &encoder.codec())));
    if (sound_) FOVEA_RETURN_IF_ERROR(AddSoundStream());
    FOVEA_RETURN_IF_ERROR(Check(avformat_write_header(muxer, LibavOptions{{"movflags", "faststart"}}.get())));
    encoder_ = std::move(encoder);
    return absl::OkStatus();
  }

  AVStream* AddStream(AVRational time_unit) {
    AVStream* stream = avformat_new_stream(muxer_.get(), nullptr);
    if (stream == nullptr) throw std::bad_alloc();
    stream->time_base = time_unit;
    return stream;
  }

  absl::Status AddSoundStream() {
    const AVCodecParameters& source = sound_->format();
    if (PlaysInBrowsers(source)) {
      sound_stream_ = AddStream({1, source.sample_rate});
      FOVEA_RETURN_IF_ERROR(Check(avcodec_parameters_copy(sound_stream_->codecpar, &source)));
      sound_stream_->codecpar->codec_tag = 0;  // It is the source container's name for the codec.
      return absl::OkStatus();
    }
    absl::StatusOr<SoundTranscoder> transcoder = SoundTranscoder::Open(source);
    if (!transcoder.ok()) {  // The pictures are worth having without it.
      sound_.reset();
      return absl::OkStatus();
    }
    transcoder_ = *std::move(transcoder);
    sound_stream_ = AddStream(transcoder_->codec().time_base);
    return Check(avcodec_parameters_from_context(sound_stream_->codecpar, &transcoder_->codec()));
  }

  // Writes a picture and the sound that has been read so far. Null ends both.
  absl::Status Advance(const TimedPicture* frame) {
    FOVEA_ASSIGN_OR_RETURN(const Packets pictures, encoder_->Encode(frame));
    for (const Owned<AVPacket>& packet : pictures) FOVEA_RETURN_IF_ERROR(Mux(*packet, *video_stream_));
    while (sound_) {
      FOVEA_ASSIGN_OR_RETURN(const Packets packets, sound_->Take());
      if (packets.empty()) break;
      for (const Owned<AVPacket>& packet : packets) {
        FOVEA_RETURN_IF_ERROR(transcoder_ ? Transcode(packet.get()) : MuxSound(*packet));
      }
    }
    return frame == nullptr && transcoder_ ? Transcode(nullptr) : absl::OkStatus();
  }

  absl::Status Transcode(const AVPacket* source) {
    FOVEA_ASSIGN_OR_RETURN(const Packets packets, transcoder_->Transcode(source));
    for (const Owned<AVPacket>& packet : packets) FOVEA_RETURN_IF_ERROR(MuxSound(*packet));
    return absl::OkStatus();
  }

  // Sound overlaps itself where streams were joined.
  absl::Status MuxSound(AVPacket& packet) {
    constexpr int64_t kLeastStep = 1000;
    if (packet.dts < earliest_sound_) return absl::OkStatus();
    earliest_sound_ = packet.dts + std::max(packet.duration / 2, kLeastStep);
    return Mux(packet, *sound_stream_);
  }

  absl::Status Mux(AVPacket& packet, const AVStream& stream) {
    packet.stream_index = stream.index;
    av_packet_rescale_ts(&packet, kMicroseconds, stream.time_base);
    return Check(av_interleaved_write_frame(muxer_.get(), &packet));
  }

  const std::string action_;  // For messages.
  const WriterOptions options_;
  PendingFile file_;
  std::shared_ptr<SoundTrack> sound_;
  std::optional<PictureEncoder> encoder_;  // Set from the first picture to Finish().
  std::optional<SoundTranscoder> transcoder_;
  Owned<AVIOContext> bytes_;
  Owned<AVFormatContext> muxer_;
  AVStream* video_stream_ = nullptr;
  AVStream* sound_stream_ = nullptr;
  int64_t earliest_sound_ = -kSoundLeadIn;
};

}  // namespace

absl::StatusOr<std::unique_ptr<VideoWriter>> VideoWriter::Open(const std::filesystem::path& file,
                                                               std::shared_ptr<SoundTrack> sound,
                                                               const WriterOptions& options) {
  FOVEA_ASSIGN_OR_RETURN(PendingFile pending, PendingFile::Create(file));
  return std::make_unique<Mp4Writer>(file, std::move(pending), std::move(sound), options);
}

}  // namespace fovea
