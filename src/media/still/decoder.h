// What the readers of all formats have in common. They see bytes in memory, never a path or a URL.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "fovea/base/status.h"
#include "fovea/frame/picture.h"
#include "src/media/read/orientation.h"

namespace fovea {

// What is known of a file before its pixels are decoded.
struct StillHeader {
  cv::Size stored_size;
  cv::Rect crop;  // The part that is shown. Empty for all of it.
  Orientation orientation;
  cv::Size largest_part;             // A tile or a layer, which a file may claim to be larger than its picture.
  int64_t decoding_bytes = 0;        // The memory that decoding takes at its peak, with the picture.
  std::vector<Timestamp> durations;  // Of the frames, if the decoder plays an animation.

  cv::Rect shown() const { return crop.empty() ? cv::Rect({}, stored_size) : crop; }
  Geometry geometry() const {
    return {
        .source_size = shown().size(), .quarter_turns = orientation.quarter_turns, .mirrored = orientation.mirrored};
  }
};

// The bytes must outlive it. Not thread-safe.
class StillDecoder {
 public:
  StillDecoder() = default;
  StillDecoder(const StillDecoder&) = delete;
  StillDecoder& operator=(const StillDecoder&) = delete;
  virtual ~StillDecoder() = default;

  // Called once, first. Spends no memory on the size that the header claims.
  virtual absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) = 0;

  // The picture, or an animation's next frame: cropped, opaque and in sRGB, but not turned.
  virtual absl::StatusOr<Picture> Decode(const StillHeader& header) = 0;
};

inline absl::Status DamagedStill(std::string_view format, std::string_view cause) {
  return Error(absl::StatusCode::kDataLoss, "the {} picture is truncated or damaged ({}); get the file again", format,
               cause);
}

inline absl::Status UnsupportedStill(std::string_view format, std::string_view kind) {
  return InvalidArgument("this kind of {} is not supported ({}); export the picture as an ordinary JPEG or PNG", format,
                         kind);
}

// Sides that do not fit become the largest that does, which no limit admits.
inline cv::Size ClaimedStillSize(uint32_t width, uint32_t height) {
  constexpr uint32_t kLargest = 1 << 24;
  return {static_cast<int>(std::min(width, kLargest)), static_cast<int>(std::min(height, kLargest))};
}

inline int64_t PixelCount(cv::Size size) { return int64_t{size.width} * size.height; }

}  // namespace fovea
