// Sources of bytes for a demuxer that libav's own protocols do not offer.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "src/media/libav/libav.h"
#include "src/media/write/temporary_file.h"

namespace fovea {

class ByteStream {
 public:
  ByteStream();
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream();

  AVIOContext& io() const { return *io_; }

 private:
  // As libav's callbacks: a count or a position, else an error number.
  virtual int Read(std::span<uint8_t> buffer) = 0;
  virtual int64_t Seek(int64_t position) = 0;
  virtual int64_t Size() = 0;

  AVIOContext* io_;
};

// A file, a named pipe or standard input ("-"). The wait for a pipe ends when `should_stop` says so.
absl::StatusOr<std::unique_ptr<ByteStream>> OpenLocalBytes(const std::string& path, std::function<bool()> should_stop);

// HTTP without a length ends when the server hangs up, which libav takes for an error.
inline int HangUpAsEnd(int result, AVIOContext& source) {
  return result == AVERROR(EIO) && avio_size(&source) <= 0 ? AVERROR_EOF : result;
}

// Lets a demuxer go back in a stream that cannot, by copying what it reads: the start, which holds most headers, to
// memory, and the rest to a temporary file. Reading fails with ENOSPC if that cannot be written.
class RewindableBytes : public ByteStream {
 public:
  explicit RewindableBytes(AVIOContext& source) : source_(source) {}

  // Copies all the rest, after which the stream is as good as a file. Zero, or libav's error number.
  int CopyToEnd();

  // What is read from here on is not kept.
  void Stop() { copying_ = false; }

 private:
  bool Keep(std::span<uint8_t> bytes);
  int64_t KeptBytes() const { return std::ssize(start_) + (rest_ ? rest_->size() : 0); }

  int Read(std::span<uint8_t> buffer) override;
  int64_t Seek(int64_t position) override;
  int64_t Size() override;

  AVIOContext& source_;
  std::vector<uint8_t> start_;
  std::optional<TemporaryFile> rest_;
  int64_t position_ = 0;
  bool copying_ = true;
  bool complete_ = false;
};

// Shows a demuxer other bytes in a few places. The source must be at its start.
class PatchedBytes : public ByteStream {
 public:
  PatchedBytes(AVIOContext& source, std::map<int64_t, std::string> patches);

 private:
  int Read(std::span<uint8_t> buffer) override;
  int64_t Seek(int64_t position) override { return avio_seek(&source_, position, SEEK_SET); }
  int64_t Size() override { return avio_size(&source_); }

  AVIOContext& source_;
  const std::map<int64_t, std::string> patches_;  // By position.
};

// The body of an HTTP reply without a Content-Length. It may be a file or a camera, and only its end can tell which.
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
