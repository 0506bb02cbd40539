#include "fovea/base/status.h"
#include "src/media/libav/encoding.h"
#include "src/media/write/picture_encoder.h"
#include "src/media/write/writer.h"

namespace fovea {
namespace {

constexpr AVRational kMatroskaUnit = {1, 1000};

class StreamWriter : public VideoWriter {
 public:
  explicit StreamWriter(ByteSink sink) : output_(std::move(sink)) {}

  absl::Status Write(const TimedPicture& timed) override {
    Owned<AVFrame> frame = EvenFrame(timed);
    if (!encoder_) FOVEA_RETURN_IF_ERROR(Start(*frame));
    FOVEA_ASSIGN_OR_RETURN(const Packets packets, encoder_->Encode(std::move(frame)));
    for (const Owned<AVPacket>& packet : packets)
      FOVEA_RETURN_IF_ERROR(Check(av_write_frame(muxer_.get(), packet.get())));
    return Check(av_write_frame(muxer_.get(), nullptr));  // Ends the cluster, which is only then passed on.
  }

  absl::Status Finish(const std::filesystem::path&) override {
    return encoder_ ? Check(av_write_trailer(muxer_.get())) : absl::OkStatus();
  }

 private:
  absl::Status Check(int result) const {
    return output_.status().ok() ? LibavStatus(result, "write the stream") : output_.status();
  }

  absl::Status Start(const AVFrame& first) {
    const EncoderParameters no_delay = {{"bframes", "0"}, {"rc-lookahead", "0"}, {"sync-lookahead", "0"},
                                        {"mbtree", "0"},  {"force-cfr", "1"},    {"keyint", "60"}};
    FOVEA_ASSIGN_OR_RETURN(
        PictureEncoder encoder,
        PictureEncoder::Open(first, {.preset = "superfast", .time_unit = kMatroskaUnit, .parameters = no_delay}));
    AVStream& stream = NewStream(*muxer_);
    muxer_->pb = output_.io();
    muxer_->flush_packets = 1;
    stream.time_base = kMatroskaUnit;
    FOVEA_RETURN_IF_ERROR(Check(avcodec_parameters_from_context(stream.codecpar, &encoder.codec())));
    FOVEA_RETURN_IF_ERROR(Check(avformat_write_header(muxer_.get(), LibavOptions{{"live", "1"}}.get())));
    encoder_ = std::move(encoder);
    return absl::OkStatus();
  }

  MuxerOutput output_;
  const Owned<AVFormatContext> muxer_ = NewMuxer("matroska");
  std::optional<PictureEncoder> encoder_;
};

}  // namespace

std::unique_ptr<VideoWriter> MakeStreamWriter(ByteSink sink) { return std::make_unique<StreamWriter>(std::move(sink)); }

}  // namespace fovea
