#pragma once

#include <functional>

#include "src/media/demuxer.h"
#include "src/media/picture_decoder.h"

namespace fovea {

// A picture as the analyses see it, and as it was decoded: with all its bits, tags and side data.
struct OriginalPicture {
  TimedPicture timed;
  Owned<AVFrame> frame;
  int64_t duration = 0;  // Microseconds; zero if unknown.
};

using OriginalSink = std::function<void(OriginalPicture)>;

// A reader of video that hands each picture to `originals` before Next() returns it. `name` is for messages.
// Its KeepSound() keeps every track of sound and subtitles, and is never null.
absl::StatusOr<std::unique_ptr<MediaReader>> ReadOriginals(std::string name, std::unique_ptr<Demuxer> demuxer,
                                                           const ReaderOptions& options, OriginalSink originals);

}  // namespace fovea
