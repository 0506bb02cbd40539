// The elements are those of RFC 9559.
#include <algorithm>
#include <bit>

#include "src/media/read/container_header.h"

namespace fovea {
namespace {

enum MatroskaId : uint32_t {
  kSegmentId = 0x18538067,
  kClusterId = 0x1F43B675,
  kTracksId = 0x1654AE6B,
  kTrackEntryId = 0xAE,
  kTrackTypeId = 0x83,
  kFlagEnabledId = 0xB9,
  kCodecId = 0x86,
  kVideoId = 0xE0,
  kPixelWidthId = 0xB0,
  kPixelHeightId = 0xBA,
  kCropBottomId = 0x54AA,
  kCropTopId = 0x54BB,
  kCropLeftId = 0x54CC,
  kCropRightId = 0x54DD,
  kDisplayWidthId = 0x54B0,
  kDisplayHeightId = 0x54BA,
  kContentEncodingsId = 0x6D80,
  kContentEncodingId = 0x6240,
  kContentEncryptionId = 0x5035,
};

struct MatroskaElement {
  uint64_t id = 0;
  int64_t size = 0;
};

// The first set bit tells how many bytes a number has. An id keeps that bit, and a size does not.
std::optional<MatroskaElement> ReadElementStart(AVIOContext& file) {
  const auto number = [&](bool keep_marker) -> std::optional<uint64_t> {
    const auto first = static_cast<uint8_t>(avio_r8(&file));
    if (first == 0) return std::nullopt;
    uint64_t value = keep_marker ? first : first - std::bit_floor(first);
    for (int i = std::countl_zero(first); i > 0; --i) value = value << 8 | avio_r8(&file);
    return value;
  };
  const std::optional<uint64_t> id = number(true), size = number(false);
  if (!id || !size) return std::nullopt;
  return MatroskaElement{*id, static_cast<int64_t>(*size)};
}

// The first bytes of each element of a track, at any depth, by id.
using MatroskaTrack = std::map<uint64_t, std::string>;

MatroskaTrack ReadTrackEntry(AVIOContext& file, int64_t end) {
  constexpr int64_t kLongestValue = 32;
  MatroskaTrack track;
  while (avio_tell(&file) < end) {
    const std::optional<MatroskaElement> element = ReadElementStart(file);
    if (!element) break;
    if (element->id == kVideoId || element->id == kContentEncodingsId || element->id == kContentEncodingId) continue;
    const std::string& value = track[element->id] = ReadUpTo(file, std::min(element->size, kLongestValue));
    if (avio_skip(&file, element->size - std::ssize(value)) < 0) break;
  }
  return track;
}

// Nothing for a track of which libav makes no stream.
std::optional<TrackHeader> DescribeMatroskaTrack(MatroskaTrack track) {
  const auto number = [&](MatroskaId id, int otherwise = 0) {
    constexpr int kLargest = 1 << 20;
    if (!track.contains(id)) return otherwise;
    int value = 0;
    for (const char byte : track[id]) value = std::min(value << 8 | static_cast<uint8_t>(byte), kLargest);
    return value;
  };
  constexpr int kVideo = 1, kAudio = 2, kSubtitle = 17, kMetadata = 33;
  const int type = number(kTrackTypeId);
  if ((type != kVideo && type != kAudio && type != kSubtitle && type != kMetadata) || !track.contains(kCodecId)) {
    return std::nullopt;
  }
  TrackHeader header = {.disabled = number(kFlagEnabledId, 1) == 0,
                        .encrypted = track.contains(kContentEncryptionId),
                        .webvtt = track[kCodecId].starts_with("S_TEXT/WEBVTT")};
  const cv::Size stored(number(kPixelWidthId), number(kPixelHeightId));
  const cv::Rect shown(number(kCropLeftId), number(kCropTopId),
                       stored.width - number(kCropLeftId) - number(kCropRightId),
                       stored.height - number(kCropTopId) - number(kCropBottomId));
  header.CropTo(stored, shown);
  // Tools that add a crop to a finished file leave its display size as it was.
  const cv::Size display(number(kDisplayWidthId, shown.width), number(kDisplayHeightId, shown.height));
  const bool stated = track.contains(kDisplayWidthId) || track.contains(kDisplayHeightId);
  if (header.crop && stated && !display.empty())
    header.shown_aspect = (display == stored ? shown.size() : display).aspectRatio();
  return header;
}

}  // namespace

ContainerHeader ReadMatroskaHeader(AVIOContext& file) {
  ContainerHeader header;
  for (int64_t tracks_end = INT64_MAX; avio_tell(&file) < tracks_end;) {
    const std::optional<MatroskaElement> element = ReadElementStart(file);
    // An editor that outgrows the tracks' place moves them behind the clusters, where only a file can be followed.
    if (!element || (element->id == kClusterId && file.seekable == 0)) break;
    const int64_t end = avio_tell(&file) + element->size;
    if (element->id == kTracksId) tracks_end = end;
    if (element->id == kSegmentId || element->id == kTracksId) continue;
    if (element->id == kTrackEntryId) {
      if (const auto track = DescribeMatroskaTrack(ReadTrackEntry(file, end))) {
        header.tracks.emplace(static_cast<int>(header.tracks.size()), *track);
      }
    }
    if (avio_seek(&file, end, SEEK_SET) != end) break;
  }
  return header;
}

}  // namespace fovea
