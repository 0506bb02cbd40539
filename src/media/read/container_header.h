// What a container's header says, and some or all releases of libav ignore.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "fovea/media/reader.h"
#include "src/media/libav/libav.h"

namespace fovea {

struct TrackHeader {
  std::optional<ContainerCrop> crop;
  double shown_aspect = 0;  // Width over height after the crop. Zero if the container leaves that to the pixels' shape.
  bool auxiliary = false;   // Thumbnails, depth or alpha for another track.
  bool disabled = false;
  bool encrypted = false;
  bool webvtt = false;
  int sample_rate = 0;  // If the usual field is too small for it.

  // Sets `crop`, unless `shown` is all of the picture or reaches outside it.
  void CropTo(cv::Size stored, const cv::Rect& shown) {
    if (!shown.empty() && shown.size() != stored && (shown & cv::Rect({}, stored)) == shown) crop = {stored, shown};
  }
};

struct ContainerHeader {
  // By the stream's `id` in an MP4, and by its `index` in Matroska. In MXF, number 0 stands for all.
  std::map<int, TrackHeader> tracks;
  std::map<int64_t, std::string> patches;    // What libav must find at these positions to read the file right.
  bool open_ended = false;                   // Fragments follow, and it does not say for how long.
  std::optional<int64_t> frames_before_cut;  // The whole ones, in a GIF that is truncated.
};

// Each reads on from the file's start, and leaves the position anywhere. What it cannot parse stays at its default.
ContainerHeader ReadMp4Header(AVIOContext& file);
ContainerHeader ReadMatroskaHeader(AVIOContext& file);
ContainerHeader ReadMxfHeader(AVIOContext& file);
ContainerHeader ReadGifHeader(AVIOContext& file);

}  // namespace fovea
