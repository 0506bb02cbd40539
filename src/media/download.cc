#include "src/media/download.h"

extern "C" {
#include <libavutil/adler32.h>
}

namespace fovea {

int UnsizedDownload::Read(std::span<uint8_t> buffer) {
  constexpr size_t kTailBytes = 1 << 16;  // The longest page of Ogg fits.
  const int count = avio_read_partial(&source_, buffer.data(), static_cast<int>(buffer.size()));
  if (count <= 0) return count < 0 ? HangUpAsEnd(count, source_) : AVERROR_EOF;
  checksum_ = av_adler32_update(checksum_, buffer.data(), count);
  if (tail_.size() > 2 * kTailBytes) tail_.erase(0, tail_.size() - kTailBytes);
  tail_.append(reinterpret_cast<const char*>(buffer.data()), count);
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
