#include "src/media/libav/encoding.h"

#include <new>

#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<Owned<AVCodecContext>> NewEncoder(const char* name) {
  if (const AVCodec* implementation = avcodec_find_encoder_by_name(name)) return NewCodec(implementation);
  return Error(absl::StatusCode::kFailedPrecondition, "this FFmpeg lacks the encoder {}; install Debian's build", name);
}

Owned<AVFrame> WrapPlanes(std::span<const cv::Mat> planes, AVPixelFormat format, std::shared_ptr<const void> owner) {
  Owned<AVFrame> frame = NewFrame();
  frame->format = format;
  frame->width = planes[0].cols;
  frame->height = planes[0].rows;
  for (size_t i = 0; i < planes.size(); ++i) {
    frame->data[i] = planes[i].data;
    frame->linesize[i] = static_cast<int>(planes[i].step[0]);
  }
  using Keeper = std::pair<std::vector<cv::Mat>, std::shared_ptr<const void>>;
  frame->buf[0] = av_buffer_create(
      planes[0].data, 0, [](void* keeper, uint8_t*) { delete static_cast<Keeper*>(keeper); },
      new Keeper(std::vector(planes.begin(), planes.end()), std::move(owner)), AV_BUFFER_FLAG_READONLY);
  return frame;
}

absl::Status Encode(AVCodecContext& encoder, const AVFrame* frame, Packets& packets) {
  int result = avcodec_send_frame(&encoder, frame);
  while (result >= 0) {
    Owned<AVPacket> packet = NewPacket();
    result = avcodec_receive_packet(&encoder, packet.get());
    if (result >= 0) packets.push_back(std::move(packet));
  }
  if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return absl::OkStatus();
  return LibavStatus(result, fmt::format("encode {}", avcodec_get_name(encoder.codec_id)));
}

Owned<AVFormatContext> NewMuxer(const char* format, const char* url) {
  AVFormatContext* muxer = nullptr;
  if (avformat_alloc_output_context2(&muxer, nullptr, format, url) < 0) throw std::bad_alloc();
  muxer->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // For FLAC in MP4, which later FFmpegs write without it.
  return Owned<AVFormatContext>(muxer);
}

AVStream& NewStream(AVFormatContext& muxer) {
  AVStream* stream = avformat_new_stream(&muxer, nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  return *stream;
}

MuxerOutput::MuxerOutput(ByteSink sink) : sink_(std::move(sink)) {
  constexpr int kOutputBufferBytes = 1 << 16;
  const auto write = [](void* opaque, auto* data, int size) {
    auto& self = *static_cast<MuxerOutput*>(opaque);
    if (self.status_.ok()) self.status_ = self.sink_({reinterpret_cast<const char*>(data), static_cast<size_t>(size)});
    return self.status_.ok() ? size : AVERROR(EIO);
  };
  io_ = avio_alloc_context(static_cast<uint8_t*>(av_malloc(kOutputBufferBytes)), kOutputBufferBytes, 1, this, nullptr,
                           write, nullptr);
  if (io_ == nullptr || io_->buffer == nullptr) throw std::bad_alloc();
}

MuxerOutput::~MuxerOutput() {
  av_free(io_->buffer);
  avio_context_free(&io_);
}

}  // namespace fovea
