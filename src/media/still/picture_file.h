#pragma once

#include <memory>
#include <optional>
#include <string>

#include "src/media/net/byte_stream.h"
#include "src/media/still/formats.h"

namespace fovea {

// Lets libav's demuxers carry the formats that libav cannot read itself, from a file, a pipe or a URL alike. A still
// passes through as one packet. An animation is decoded here and becomes raw video, which can be used as any other.
class PictureFile : public ByteStream {
 public:
  // Whether a file that starts with these bytes needs it.
  static bool IsFor(std::string_view head);

  // Takes all of the source. Zero, or libav's error number.
  int Load(AVIOContext& source);

  // Then this reads the header.
  absl::Status Open(const FrameLimits& limits);

  // How libav is to open io().
  const AVInputFormat* demuxer() const;
  LibavOptions options() const;

  // These give an animation its length, and its packets their times.
  void Describe(AVFormatContext& format) const;
  void Stamp(AVPacket& packet);

 private:
  int Read(std::span<uint8_t> buffer) override;
  int64_t Seek(int64_t /*position*/) override { return AVERROR(ESPIPE); }
  int64_t Size() override;

  std::string file_;
  std::optional<OpenStill> animation_;
  FrameLimits limits_;
  std::vector<int64_t> starts_;  // Of each frame and of the end, in ticks.
  size_t decoded_ = 0, stamped_ = 0;
  cv::Mat3b frame_;
  std::string_view unread_;  // Of the file or of the frame.
};

}  // namespace fovea
