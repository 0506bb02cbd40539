#pragma once

#include <memory>

#include "fovea/media/reader.h"

namespace fovea {

// Reads a video for a few of its pictures, in SDR. HDR is tone-mapped from all its bits, as it is for a video.
class PosterSource {
 public:
  static absl::StatusOr<std::unique_ptr<PosterSource>> Open(const std::string& input, const ReaderOptions& reading);
  virtual ~PosterSource() = default;

  // Goes to the next frame, and gives its time. Nothing at the end.
  virtual absl::StatusOr<std::optional<Timestamp>> Next() = 0;

  // That frame's picture.
  virtual absl::StatusOr<Picture> Current() = 0;
};

}  // namespace fovea
