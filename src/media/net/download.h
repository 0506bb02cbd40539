#pragma once

#include <optional>
#include <string>

#include "src/media/net/byte_stream.h"

namespace fovea {

// The body of an HTTP reply that tells no length. It may be a file or a camera, and only its end can tell which.
class UnsizedDownload : public ByteStream {
 public:
  explicit UnsizedDownload(AVIOContext& source) : source_(source) {}

  // Whether the last bytes are those with which this format closes a stream.
  bool EndsWithTrailer(const AVInputFormat& demuxer) const;
  const std::string& first_bytes() const { return first_bytes_; }

  // Whether the body starts with the first_bytes() of another. It waits only until a byte differs, as one in a camera's
  // first picture does. Nothing if the body stops before that is clear. Call it before reading.
  std::optional<bool> StartsWith(std::string_view earlier);

 private:
  int Read(std::span<uint8_t> buffer) override;
  int64_t Seek(int64_t /*position*/) override { return AVERROR(ESPIPE); }
  int64_t Size() override { return AVERROR(ESPIPE); }

  int Receive(std::span<uint8_t> buffer);

  AVIOContext& source_;
  std::string first_bytes_, tail_;
  std::string read_ahead_;  // By StartsWith().
};

}  // namespace fovea
