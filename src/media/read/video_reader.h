#pragma once

#include <functional>

#include "src/media/read/demuxer.h"
#include "src/media/read/picture_decoder.h"

namespace fovea {

// A picture as the analyses see it, and as it was decoded: with all its bits, tags and side data.
struct OriginalPicture {
  TimedPicture timed;
  Owned<AVFrame> frame;
  int64_t duration = 0;  // Microseconds; zero if unknown.
};

using OriginalSink = std::function<void(OriginalPicture)>;

// How the demuxer's video is to be decoded.
DecoderOptions DecodingOf(const Demuxer& demuxer, const ReaderOptions& options);

// The picture of a demuxer that holds a still. Nothing if reading was stopped.
absl::StatusOr<std::optional<TimedPicture>> DecodeOnlyPacket(Demuxer& demuxer, const ReaderOptions& options);

// A reader of the demuxer's video. `name` is for messages. With `originals`, it hands each picture there before Next()
// returns it, and its KeepSound() keeps every track of sound and subtitles, and is never null.
absl::StatusOr<std::unique_ptr<MediaReader>> ReadVideo(std::string name, std::unique_ptr<Demuxer> demuxer,
                                                       const ReaderOptions& options, OriginalSink originals = {});

}  // namespace fovea
