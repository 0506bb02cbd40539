// How a source's sound or subtitles get into an MP4.
#pragma once

#include "src/media/libav/encoding.h"

namespace fovea {

// Times are in microseconds, both ways.
class TrackConverter {
 public:
  virtual ~TrackConverter() = default;

  // Of what Convert() returns.
  const AVCodecParameters& format() const { return *format_; }

  // Null ends the track.
  virtual absl::StatusOr<Packets> Convert(Owned<AVPacket> packet) = 0;

  // Packets that were damaged, and cues that were too large or too many for an MP4.
  int64_t losses() const { return losses_; }

 protected:
  int64_t losses_ = 0;
  const Owned<AVCodecParameters> format_ = NewParameters();
};

enum class TrackGoal {
  kBrowserCompatible,  // Sound that browsers do not play becomes AAC in mono or stereo.
  kPreserve,           // What MP4 can hold is copied; other sound becomes AAC with all its channels.
};

bool CopiesIntoMp4(const AVCodecParameters& source, TrackGoal goal);

// Fails if the track can be neither copied nor decoded.
absl::StatusOr<std::unique_ptr<TrackConverter>> OpenTrackConverter(const AVCodecParameters& source, TrackGoal goal);

// Whether the packets of `later` may follow those of `first` as they are.
bool CanContinue(const AVCodecParameters& later, const AVCodecParameters& first);

// Makes them so. Fails if they cannot be decoded, or the first format cannot be written.
absl::StatusOr<std::unique_ptr<TrackConverter>> OpenContinuation(const AVCodecParameters& later,
                                                                 const AVCodecParameters& first);

// Those that the two above choose from, besides copying.
absl::StatusOr<std::unique_ptr<TrackConverter>> OpenSoundTranscoder(const AVCodecParameters& source, TrackGoal goal);
absl::StatusOr<std::unique_ptr<TrackConverter>> OpenSoundTranscoder(const AVCodecParameters& source,
                                                                    const AVCodecParameters& target);
// Without a `target`, it writes the kind that MP4 holds.
absl::StatusOr<std::unique_ptr<TrackConverter>> OpenSubtitleTranscoder(const AVCodecParameters& source,
                                                                       AVCodecID target = AV_CODEC_ID_NONE);

// A decoder for the packets of an aux track.
absl::StatusOr<Owned<AVCodecContext>> OpenTrackDecoder(const AVCodecParameters& source, LibavOptions options = {});

}  // namespace fovea
