#include "src/media/libav/muxing.h"

#include <new>

namespace fovea {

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
  const auto write = [](void* opaque, uint8_t* data, int size) {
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
