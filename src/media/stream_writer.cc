#include "fovea/media/stream_writer.h"

#include "fovea/base/status.h"
#include "src/media/picture_encoder.h"

namespace fovea {
namespace {

constexpr AVRational kMatroskaUnit = {1, 1000};

class StreamWriter : public VideoWriter {
 public:
  explicit StreamWriter(ByteSink sink) : sink_(std::move(sink)) {}

  absl::Status Write(const TimedPicture& timed) override {
    Owned<AVFrame> frame = EvenFrame(timed);
    if (!encoder_) FOVEA_RETURN_IF_ERROR(Start(*frame));
    FOVEA_ASSIGN_OR_RETURN(const Packets packets, encoder_->Encode(std::move(frame)));
    for (const Owned<AVPacket>& packet : packets)
      FOVEA_RETURN_IF_ERROR(Check(av_write_frame(muxer_.get(), packet.get())));
    return Check(av_write_frame(muxer_.get(), nullptr));  // Ends the cluster, which is only then passed on.
  }

  absl::Status Finish() override { return encoder_ ? Check(av_write_trailer(muxer_.get())) : absl::OkStatus(); }

 private:
  struct FreeBytes {
    void operator()(AVIOContext* bytes) const {
      av_free(bytes->buffer);
      avio_context_free(&bytes);
    }
  };

  absl::Status Check(int result) const { return sunk_.ok() ? LibavStatus(result, "write the stream") : sunk_; }

  absl::Status Start(const AVFrame& first) {
    constexpr int kStreamBufferBytes = 1 << 16;
    const EncoderParameters no_delay = {{"bframes", "0"}, {"rc-lookahead", "0"}, {"sync-lookahead", "0"},
                                        {"mbtree", "0"},  {"force-cfr", "1"},    {"keyint", "60"}};
    FOVEA_ASSIGN_OR_RETURN(
        PictureEncoder encoder,
        PictureEncoder::Open(first, {.preset = "superfast", .time_unit = kMatroskaUnit, .parameters = no_delay}));
    const auto write = [](void* opaque, uint8_t* data, int size) {
      auto& self = *static_cast<StreamWriter*>(opaque);
      if (self.sunk_.ok()) self.sunk_ = self.sink_({reinterpret_cast<const char*>(data), static_cast<size_t>(size)});
      return self.sunk_.ok() ? size : AVERROR(EIO);
    };
    bytes_.reset(avio_alloc_context(static_cast<uint8_t*>(av_malloc(kStreamBufferBytes)), kStreamBufferBytes, 1, this,
                                    nullptr, write, nullptr));
    AVFormatContext* muxer = nullptr;
    FOVEA_RETURN_IF_ERROR(Check(avformat_alloc_output_context2(&muxer, nullptr, "matroska", nullptr)));
    muxer_.reset(muxer);
    AVStream* const stream = avformat_new_stream(muxer, nullptr);
    if (stream == nullptr || !bytes_ || bytes_->buffer == nullptr) throw std::bad_alloc();
    muxer->pb = bytes_.get();
    muxer->flush_packets = 1;
    stream->time_base = kMatroskaUnit;
    FOVEA_RETURN_IF_ERROR(Check(avcodec_parameters_from_context(stream->codecpar, &encoder.codec())));
    FOVEA_RETURN_IF_ERROR(Check(avformat_write_header(muxer, LibavOptions{{"live", "1"}}.get())));
    encoder_ = std::move(encoder);
    return absl::OkStatus();
  }

  const ByteSink sink_;
  absl::Status sunk_;
  std::optional<PictureEncoder> encoder_;
  std::unique_ptr<AVIOContext, FreeBytes> bytes_;
  Owned<AVFormatContext> muxer_;
};

}  // namespace

std::unique_ptr<VideoWriter> MakeStreamWriter(ByteSink sink) { return std::make_unique<StreamWriter>(std::move(sink)); }

}  // namespace fovea
