#include "src/media/net/download.h"

#include <vector>

namespace fovea {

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
