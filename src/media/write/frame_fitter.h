#pragma once

#include <optional>

#include "src/media/compose/composition.h"
#include "src/media/libav/filter_chain.h"
#include "src/media/read/video_reader.h"

namespace fovea {

// Cuts panes from decoded pictures and brings them, with one resampling, to a video's size and colours: upright 4:2:0
// in limited range, of 8 bits, or of 10 for HDR.
class FrameFitter {
 public:
  // The video takes its colours from `first`. `size` is even.
  FrameFitter(const OriginalPicture& first, cv::Size size, bool tone_map);

  bool hdr() const { return color_.transfer != Transfer::kSdr; }
  bool tone_mapped() const { return tone_mapped_; }
  cv::Size size() const { return size_; }

  // A plain cut must be inside the picture.
  absl::StatusOr<Owned<AVFrame>> Fit(OriginalPicture original, const Composition& shown);

 private:
  // A chain of filters that is set up again only when they or the frames' format change.
  struct KeptChain {
    // `color` is the frame's.
    absl::StatusOr<Owned<AVFrame>> Run(Owned<AVFrame> frame, ColorSpace color, std::string wanted);

    std::string filters;
    std::optional<FilterChain> chain;
  };

  absl::StatusOr<Owned<AVFrame>> Cut(Owned<AVFrame> frame, const Picture& picture, const Composition& shown);
  absl::StatusOr<Owned<AVFrame>> Compose(Owned<AVFrame> frame, const Picture& picture, const Composition& shown);
  std::string ColorFilters(ColorSpace source, cv::Size stored_size) const;

  cv::Size size_;
  ColorSpace color_;
  bool tone_mapped_;
  Owned<AVFrame> tags_ = NewFrame();  // Holds the video's colour tags, and no pixels.
  KeptChain to_planar_, to_video_;
};

}  // namespace fovea
