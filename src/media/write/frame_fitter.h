#pragma once

#include <optional>

#include "src/media/libav/filter_chain.h"
#include "src/media/read/video_reader.h"

namespace fovea {

// Cuts windows from decoded pictures and brings them, with one resampling, to a video's size and colours: upright 4:2:0
// in limited range, of 8 bits, or of 10 for HDR.
class FrameFitter {
 public:
  // The video takes its colours from `first`. `size` is even.
  FrameFitter(const OriginalPicture& first, cv::Size size, bool tone_map);

  bool hdr() const { return color_.transfer != Transfer::kSdr; }
  bool tone_mapped() const { return tone_mapped_; }
  cv::Size size() const { return size_; }

  // Where a window of this size lies in the video: all over it, or between bars if the shapes differ.
  cv::Rect Place(cv::Size window) const;

  // `window` is in pixels of the displayed picture, and inside it.
  absl::StatusOr<Owned<AVFrame>> Fit(OriginalPicture original, const cv::Rect& window);

 private:
  std::string ColorFilters(const Picture& picture, cv::Size stored_size) const;
  std::string Filters(const Picture& picture, const cv::Rect& place) const;

  cv::Size size_;
  ColorSpace color_;
  bool tone_mapped_;
  Owned<AVFrame> tags_ = NewFrame();  // Holds the video's colour tags, and no pixels.
  std::string filters_;
  std::optional<FilterChain> chain_;
};

}  // namespace fovea
