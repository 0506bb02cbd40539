#pragma once

#include <string>

#include "src/media/byte_stream.h"

namespace fovea {

// The body of an HTTP reply that tells no length. It may be a file or a camera, and only its end can tell which.
class UnsizedDownload : public ByteStream {
 public:
  explicit UnsizedDownload(AVIOContext& source) : source_(source) {}

  // Whether the last bytes are those with which this format closes a stream.
  bool EndsWithTrailer(const AVInputFormat& demuxer) const;
  uint32_t checksum() const { return checksum_; }

 private:
  int Read(std::span<uint8_t> buffer) override;
  int64_t Seek(int64_t /*position*/) override { return AVERROR(ESPIPE); }
  int64_t Size() override { return AVERROR(ESPIPE); }

  AVIOContext& source_;
  std::string tail_;
  uint32_t checksum_ = 1;
};

}  // namespace fovea
