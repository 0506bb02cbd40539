// The steps that every encoder and muxer takes.
#pragma once

#include <span>
#include <vector>

#include <absl/status/statusor.h>
#include <opencv2/core/mat.hpp>

#include "src/base/pending_file.h"
#include "src/media/libav/libav.h"

namespace fovea {

using Packets = std::vector<Owned<AVPacket>>;

// Not yet opened.
absl::StatusOr<Owned<AVCodecContext>> NewEncoder(const char* name);

// A frame that shares the planes' memory. They must own it, or `owner` must.
Owned<AVFrame> WrapPlanes(std::span<const cv::Mat> planes, AVPixelFormat format, std::shared_ptr<const void> owner);

// Encodes a frame, or with null what is held back, and appends the packets that are ready.
absl::Status Encode(AVCodecContext& encoder, const AVFrame* frame, Packets& packets);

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
