// The boxes that HEIC and AVIF have in common.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "src/media/still/decoder.h"

namespace fovea {

// How an image is to be shown: cropped, turned anticlockwise and then mirrored.
struct HeifTransforms {
  std::optional<std::array<uint32_t, 8>> aperture;  // Four fractions: width, height, and its centre's offset.
  int anticlockwise_turns = 0;
  std::optional<int> mirror_mode;  // 0 exchanges top and bottom, 1 left and right.

  // The header must have its stored size.
  void ApplyTo(StillHeader& header) const;
};

struct HeifLayout {
  HeifTransforms transforms;  // Of the primary image.
  bool tiled = false;
  bool is_420 = true;  // No image has its colour at more than half the resolution.
  cv::Size largest_image;
};

// Changes a file's boxes so that libheif gives the primary image as it is stored, with its alpha and nothing else.
// libheif 1.15 cannot mirror more than 8 bits, drops an alpha that is not turned as its image is, and refuses the whole
// file for metadata or a depth map that belongs to two images, which phones write with an HDR gain map.
HeifLayout SimplifyHeif(std::string& file);

}  // namespace fovea
