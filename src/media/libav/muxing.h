// The steps that every muxer takes.
#pragma once

#include "src/media/libav/libav.h"
#include "src/media/write/stream_writer.h"

namespace fovea {

// The most ticks from one sample of an MP4's track to the next. libavformat counts them in 31 bits.
inline constexpr int64_t kLongestSample = 2'100'000'000;

// `format` is "mp4" or "matroska". A muxer that opens its file a second time needs the `url`.
Owned<AVFormatContext> NewMuxer(const char* format, const char* url = nullptr);
AVStream& NewStream(AVFormatContext& muxer);

// Hands what a muxer writes to a function.
class MuxerOutput {
 public:
  explicit MuxerOutput(ByteSink sink);
  MuxerOutput(const MuxerOutput&) = delete;
  MuxerOutput& operator=(const MuxerOutput&) = delete;
  ~MuxerOutput();

  AVIOContext* io() const { return io_; }
  const absl::Status& status() const { return status_; }  // The sink's first error, after which it gets no more.

 private:
  const ByteSink sink_;
  absl::Status status_;
  AVIOContext* io_;
};

}  // namespace fovea
