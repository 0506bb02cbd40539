#pragma once

#include "fovea/media/writer.h"
#include "src/media/encoding.h"

namespace fovea {

// H.264 from I420, under the terms of VideoWriter::Write(). The packets' times are in microseconds.
class PictureEncoder {
 public:
  static absl::StatusOr<PictureEncoder> Open(const Picture& first, const WriterOptions& options);

  const AVCodecContext& codec() const { return *codec_; }

  // Null ends the video.
  absl::StatusOr<Packets> Encode(const TimedPicture* frame);

 private:
  absl::Status Check(const TimedPicture& frame) const;

  Owned<AVCodecContext> codec_;
  cv::Size size_;
  ColorSpace color_;
  std::optional<Timestamp> last_time_;
  Owned<AVPacket> held_;                      // Until the next one tells how long it lasts.
  std::optional<int64_t> shortest_duration_;  // For the last picture, since a long gap may be one of skipped frames.
};

}  // namespace fovea
