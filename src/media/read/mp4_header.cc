// The boxes are those of ISO/IEC 14496-12, and of ISO/IEC 23003-5 for PCM.
#include <algorithm>
#include <cmath>

#include "src/media/read/container_header.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace fovea {
namespace {

using namespace std::string_view_literals;

bool IsAmong(std::string_view type, std::initializer_list<std::string_view> types) {
  return std::ranges::find(types, type) != types.end();
}

// The content of a box of fixed size in a sample entry, or null. The fields before such boxes vary with the version.
const char* FindInEntry(std::string_view entry, std::string_view size_and_type) {
  const size_t start = entry.find(size_and_type);
  if (start == std::string_view::npos || start + AV_RB32(size_and_type.data()) > entry.size()) return nullptr;
  return entry.data() + start + size_and_type.size();
}

// Four fractions: the width, the height, and how far the centre lies from that of the stored picture.
cv::Rect CleanAperture(const char* clap, cv::Size stored) {
  const auto fraction = [&](ptrdiff_t index) {
    const double value = static_cast<int32_t>(AV_RB32(clap + 8 * index));
    return std::clamp(value / std::max<uint32_t>(AV_RB32(clap + 8 * index + 4), 1), -1e6, 1e6);
  };
  const cv::Size size(cvRound(fraction(0)), cvRound(fraction(1)));
  return {cv::Point(cvFloor((stored.width - size.width) / 2.0 + fraction(2)),
                    cvFloor((stored.height - size.height) / 2.0 + fraction(3))),
          size};
}

// An old libav takes all "ipcm" for 16 bits and does not know "fpcm", but it knows QuickTime's names for the same.
std::string QuickTimePcmType(std::string_view type, int bits) {
  if (type == "fpcm") return bits == 32 ? "fl32" : bits == 64 ? "fl64" : "fpcm";
  return bits == 16 ? "twos" : bits == 24 ? "in24" : bits == 32 ? "in32" : "????";
}

class Mp4HeaderReader {
 public:
  explicit Mp4HeaderReader(AVIOContext& file) : file_(file) {}

  ContainerHeader Read() && {
    ReadBoxes("", INT64_MAX);
    return std::move(header_);
  }

 private:
  // It only moves forward, since over a network each step back is a new request.
  void ReadBoxes(std::string_view parent, int64_t parent_end) {
    for (int64_t start = avio_tell(&file_); parent_end - start >= 8 && avio_seek(&file_, start, SEEK_SET) == start;) {
      uint64_t size = avio_rb32(&file_);
      const std::string type = ReadUpTo(file_, 4);
      if (size == 1) size = avio_rb64(&file_);
      if (size == 0 && type == "moov") size = parent_end - start;
      if (size < 8 || size > static_cast<uint64_t>(parent_end - start) || type == "moof") return;
      ReadBox(parent, type, start, start + static_cast<int64_t>(size));
      if (type == "moov") return;
      start += static_cast<int64_t>(size);
    }
  }

  void ReadBox(std::string_view parent, const std::string& type, int64_t start, int64_t end) {
    const auto content = [&] { return ReadUpTo(file_, std::clamp<int64_t>(end - avio_tell(&file_), 0, 1 << 16)); };
    const std::string path = std::string(parent) + "/" + type;
    if (path == "moov/mvex" || path == "mvex/mehd") header_.open_ended = type == "mvex";
    if (path == "stbl/stsd") avio_skip(&file_, 8);  // Its version, flags and count.
    if (IsAmong(path,
                {"/moov", "moov/mvex", "moov/trak", "trak/tref", "trak/mdia", "mdia/minf", "minf/stbl", "stbl/stsd"})) {
      ReadBoxes(type, end);
    } else if (path == "trak/tkhd") {
      ReadTrackHeader(content());
    } else if (IsAmong(path, {"tref/thmb", "tref/auxl", "tref/vdep"})) {
      track().auxiliary = true;
    } else if (path == "mdia/hdlr") {
      track().auxiliary |= content().find("auxv") == 8;
    } else if (parent == "stsd") {
      ReadSampleEntry(type, start, content());
    }
  }

  void ReadTrackHeader(std::string_view tkhd) {
    const bool long_times = tkhd.starts_with('\1');
    const size_t size_at = long_times ? 88 : 76;
    if (tkhd.size() < size_at + 8) return;
    track_id_ = static_cast<int>(AV_RB32(&tkhd[long_times ? 20 : 12]));
    track().disabled = (tkhd[3] & 1) == 0;
    track_size_ = {AV_RB16(&tkhd[size_at]), AV_RB16(&tkhd[size_at + 4])};
  }

  void ReadSampleEntry(std::string_view type, int64_t start, std::string_view entry) {
    track().encrypted |= IsAmong(type, {"encv", "enca", "drmi", "drms"});
    track().webvtt = type == "wvtt";
    if (const char* pcm = FindInEntry(entry, "\0\0\0\x0EpcmC"sv); pcm != nullptr && IsAmong(type, {"ipcm", "fpcm"})) {
      if (!kReadsPcmInMp4) header_.patches[start + 4] = QuickTimePcmType(type, pcm[5]);
      if (const char* rate = FindInEntry(entry, "\0\0\0\x10srat"sv)) {
        track().sample_rate = static_cast<int>(AV_RB32(rate + 4));
      }
    }
    if (const char* clap = FindInEntry(entry,
                                       "\0\0\0\x28"
                                       "clap"sv)) {
      const cv::Size stored(AV_RB16(&entry[24]), AV_RB16(&entry[26]));
      track().CropTo(stored, CleanAperture(clap, stored));
      if (FindInEntry(entry, "\0\0\0\x10pasp"sv) == nullptr && !track_size_.empty() && track_size_ != stored) {
        track().shown_aspect = track_size_.aspectRatio();
      }
    }
  }

  TrackHeader& track() { return header_.tracks[track_id_]; }

  AVIOContext& file_;
  ContainerHeader header_;
  int track_id_ = 0;
  cv::Size track_size_;
};

}  // namespace

ContainerHeader ReadMp4Header(AVIOContext& file) { return Mp4HeaderReader(file).Read(); }

}  // namespace fovea
