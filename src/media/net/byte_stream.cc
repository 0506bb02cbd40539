#include "src/media/net/byte_stream.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr int kBufferBytes = 1 << 16;

class LocalBytes : public ByteStream {
 public:
  LocalBytes(int descriptor, std::function<bool()> should_stop)
      : descriptor_(descriptor), should_stop_(std::move(should_stop)) {
    // Standard input may be a file that another program has partly read.
    if (lseek(descriptor_, 0, SEEK_CUR) == 0) io().seekable = AVIO_SEEKABLE_NORMAL;
  }
  ~LocalBytes() override { close(descriptor_); }

 private:
  int Read(std::span<uint8_t> buffer) override {
    constexpr int kPollMilliseconds = 50;
    pollfd waiting = {.fd = descriptor_, .events = POLLIN};
    while (io().seekable != 0 || !should_stop_()) {
      if (io().seekable == 0 && poll(&waiting, 1, kPollMilliseconds) <= 0) continue;
      const ssize_t count = read(descriptor_, buffer.data(), buffer.size());
      if (count >= 0) return count > 0 ? static_cast<int>(count) : AVERROR_EOF;
      if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
    }
    return AVERROR_EXIT;
  }

  int64_t Seek(int64_t position) override {
    if (io().seekable == 0) return AVERROR(ESPIPE);
    return lseek(descriptor_, position, SEEK_SET) < 0 ? AVERROR(errno) : position;
  }

  int64_t Size() override {
    struct stat file = {};
    return io().seekable != 0 && fstat(descriptor_, &file) == 0 ? file.st_size : AVERROR(ESPIPE);
  }

  const int descriptor_;
  const std::function<bool()> should_stop_;
};

}  // namespace

ByteStream::ByteStream() {
  const auto read = [](void* self, uint8_t* buffer, int size) {
    return static_cast<ByteStream*>(self)->Read({buffer, static_cast<size_t>(size)});
  };
  const auto seek = [](void* self, int64_t position, int whence) -> int64_t {
    auto& stream = *static_cast<ByteStream*>(self);
    if (whence == AVSEEK_SIZE) return stream.Size();
    return whence == SEEK_SET ? stream.Seek(position) : AVERROR(ESPIPE);
  };
  io_ = avio_alloc_context(static_cast<uint8_t*>(av_malloc(kBufferBytes)), kBufferBytes, 0, this, read, nullptr, seek);
  if (io_ == nullptr || io_->buffer == nullptr) throw std::bad_alloc();
  io_->seekable = 0;
}

ByteStream::~ByteStream() {
  av_free(io_->buffer);
  avio_context_free(&io_);
}

absl::StatusOr<std::unique_ptr<ByteStream>> OpenLocalBytes(const std::string& path, std::function<bool()> should_stop) {
  if (path == "-" && isatty(STDIN_FILENO) != 0) return InvalidArgument("it is a terminal; pipe a video or a still in");
  // Without O_NONBLOCK, opening a named pipe waits for its writer.
  const int descriptor =
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0 && errno == ENOENT) return NotFound("there is no such file; check the path");
  if (descriptor < 0) return LibavStatus(AVERROR(errno), "open it");
  return std::make_unique<LocalBytes>(descriptor, std::move(should_stop));
}

bool RewindableBytes::Keep(std::span<uint8_t> bytes) {
  if (std::ssize(start_) < 8 * kMebibyte) {
    start_.insert(start_.end(), bytes.begin(), bytes.end());
    return true;
  }
  if (!rest_) {
    absl::StatusOr<TemporaryFile> file = TemporaryFile::Create();
    if (!file.ok()) return false;
    rest_.emplace(*std::move(file));
  }
  return rest_->Append(bytes);
}

int RewindableBytes::CopyToEnd() {
  std::vector<uint8_t> buffer(kBufferBytes);
  int result = 0;
  while (result >= 0) result = Read(buffer);
  position_ = 0;
  complete_ = true;
  io().seekable = AVIO_SEEKABLE_NORMAL;
  return result == AVERROR_EOF ? 0 : result;
}

int RewindableBytes::Read(std::span<uint8_t> buffer) {
  const int64_t in_memory = std::ssize(start_), end = position_ < in_memory ? in_memory : KeptBytes();
  int count = static_cast<int>(std::min(end - position_, std::ssize(buffer)));
  if (position_ < in_memory) {
    std::copy_n(start_.begin() + position_, count, buffer.begin());
  } else if (rest_ && position_ < end) {
    if (!rest_->Read(position_ - in_memory, buffer.first(count))) return AVERROR(EIO);
  } else {
    count = avio_read_partial(&source_, buffer.data(), static_cast<int>(buffer.size()));
    if (count <= 0) return count < 0 ? HangUpAsEnd(count, source_) : AVERROR_EOF;
    if (copying_ && !Keep(buffer.first(count))) return AVERROR(ENOSPC);
  }
  position_ += count;
  return count;
}

int64_t RewindableBytes::Seek(int64_t position) {
  if (!complete_ && std::max(position, position_) > KeptBytes()) return AVERROR(ESPIPE);
  return position_ = position;
}

int64_t RewindableBytes::Size() { return complete_ ? KeptBytes() : avio_size(&source_); }

PatchedBytes::PatchedBytes(AVIOContext& source, std::map<int64_t, std::string> patches)
    : source_(source), patches_(std::move(patches)) {
  io().seekable = source.seekable;
}

int PatchedBytes::Read(std::span<uint8_t> buffer) {
  const int64_t start = avio_tell(&source_);
  const int count = avio_read_partial(&source_, buffer.data(), static_cast<int>(buffer.size()));
  if (count <= 0) return count < 0 ? count : AVERROR_EOF;
  for (const auto& [position, bytes] : patches_) {
    const int64_t end = std::min(position + std::ssize(bytes), start + count);
    for (int64_t at = std::max(position, start); at < end; ++at) buffer[at - start] = bytes[at - position];
  }
  return count;
}

std::optional<bool> UnsizedDownload::StartsWith(std::string_view earlier) {
  while (read_ahead_.size() < earlier.size() && earlier.starts_with(read_ahead_)) {
    std::vector<uint8_t> buffer(earlier.size() - read_ahead_.size());
    const int count = Receive(buffer);
    if (count < 0) return std::nullopt;
    read_ahead_.append(buffer.begin(), buffer.begin() + count);
  }
  return read_ahead_ == earlier;
}

int UnsizedDownload::Read(std::span<uint8_t> buffer) {
  if (read_ahead_.empty()) return Receive(buffer);
  const size_t count = read_ahead_.copy(reinterpret_cast<char*>(buffer.data()), buffer.size());
  read_ahead_.erase(0, count);
  return static_cast<int>(count);
}

int UnsizedDownload::Receive(std::span<uint8_t> buffer) {
  constexpr size_t kFirstBytes = 1 << 16;  // Far more than the headers, which a camera does repeat.
  constexpr size_t kTailBytes = 1 << 16;   // The longest page of Ogg fits.
  const int count = avio_read_partial(&source_, buffer.data(), static_cast<int>(buffer.size()));
  if (count <= 0) return count < 0 ? HangUpAsEnd(count, source_) : AVERROR_EOF;
  const std::string_view bytes(reinterpret_cast<const char*>(buffer.data()), count);
  first_bytes_.append(bytes.substr(0, kFirstBytes - first_bytes_.size()));
  if (tail_.size() > 2 * kTailBytes) tail_.erase(0, tail_.size() - kTailBytes);
  tail_.append(bytes);
  return count;
}

bool UnsizedDownload::EndsWithTrailer(const AVInputFormat& demuxer) const {
  using namespace std::string_view_literals;
  const std::string_view tail = tail_;
  if (IsOneOf(demuxer, "mp4")) return tail.size() >= 12 && tail.substr(tail.size() - 12).starts_with("mfro");
  if (IsOneOf(demuxer, "flv")) return tail.ends_with("\x17\2\0\0\0\0\0\0\x10"sv);  // H.264's end of sequence.
  if (IsOneOf(demuxer, "mpeg")) return tail.ends_with("\0\0\1\xB9"sv);
  if (IsOneOf(demuxer, "ogg")) {
    constexpr int kLastPageFlag = 4;
    const size_t page = tail.rfind("OggS\0"sv);
    return page != std::string_view::npos && page + 5 < tail.size() && (tail[page + 5] & kLastPageFlag) != 0;
  }
  return false;
}

}  // namespace fovea
