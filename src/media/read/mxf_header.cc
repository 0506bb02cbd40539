// The sets and their tags are those of SMPTE 377-1.
#include <algorithm>

#include "src/media/read/container_header.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace fovea {
namespace {

void ReadPictureDescriptor(std::string_view set, TrackHeader& track) {
  constexpr int kStoredHeight = 0x3202, kStoredWidth = 0x3203, kDisplayHeight = 0x3208, kDisplayWidth = 0x3209;
  constexpr int kDisplayLeft = 0x320A, kDisplayTop = 0x320B, kFrameLayout = 0x320C, kAspectRatio = 0x320E;
  constexpr int kLargest = 1 << 20;
  std::map<int, int> numbers;
  double aspect = 0;
  while (set.size() >= 4) {
    const int tag = AV_RB16(set.data());
    const std::string_view value = set.substr(4, AV_RB16(&set[2]));
    if (value.size() == 1) numbers[tag] = value[0];
    if (value.size() == 4) numbers[tag] = static_cast<int>(std::min<uint32_t>(AV_RB32(value.data()), kLargest));
    if (value.size() == 8 && tag == kAspectRatio) {
      aspect = static_cast<double>(AV_RB32(value.data())) / std::max<uint32_t>(AV_RB32(&value[4]), 1);
    }
    set.remove_prefix(4 + value.size());
  }
  constexpr int kSeparateFields = 1, kSegmentedFrame = 4;  // Heights are then those of a field.
  const int fields = numbers[kFrameLayout] == kSeparateFields || numbers[kFrameLayout] == kSegmentedFrame ? 2 : 1;
  const cv::Rect shown(numbers[kDisplayLeft], numbers[kDisplayTop] * fields, numbers[kDisplayWidth],
                       numbers[kDisplayHeight] * fields);
  if (shown.tl() == cv::Point()) return;  // The rest is padding, which the codec crops.
  track.CropTo({numbers[kStoredWidth], numbers[kStoredHeight] * fields}, shown);
  track.shown_aspect = aspect;
}

}  // namespace

ContainerHeader ReadMxfHeader(AVIOContext& file) {
  constexpr std::string_view kLabel = "\x06\x0E\x2B\x34", kEssence = "\x0D\1\3\1", kCryptography = "\x0D\1\4\1\2";
  constexpr std::string_view kMetadataSet = "\x0D\1\1\1\1\1";
  constexpr std::string_view kPictureDescriptors = "\x27\x28\x29\x51";  // Generic, CDCI, RGBA and MPEG.
  constexpr uint64_t kLongestSet = 1 << 16;
  ContainerHeader header;
  TrackHeader& track = header.tracks[0];
  for (std::string key = ReadUpTo(file, 16); key.size() == 16 && key.starts_with(kLabel); key = ReadUpTo(file, 16)) {
    const std::string_view kind = std::string_view(key).substr(8);
    uint64_t length = avio_r8(&file);
    for (uint64_t digits = length >= 0x80 ? std::exchange(length, 0) - 0x80 : 0; digits > 0; --digits) {
      length = length << 8 | avio_r8(&file);
    }
    if (kind.starts_with(kEssence) || length > INT32_MAX) break;
    track.encrypted |= kind.starts_with(kCryptography);
    if (kind.starts_with(kMetadataSet) && kPictureDescriptors.find(kind[6]) != std::string_view::npos &&
        length <= kLongestSet) {
      ReadPictureDescriptor(ReadUpTo(file, static_cast<int64_t>(length)), track);
    } else if (avio_skip(&file, static_cast<int64_t>(length)) < 0) {
      break;
    }
  }
  return header;
}

}  // namespace fovea
