#pragma once

#include <optional>

#include "src/media/encoding.h"
#include "src/media/filter_chain.h"

namespace fovea {

// Whether the packets can go into an MP4 as they are, and browsers then play them.
bool PlaysInBrowsers(const AVCodecParameters& sound);

// Any sound to AAC in mono or stereo, at the same times. Those are in microseconds, both ways.
class SoundTranscoder {
 public:
  static absl::StatusOr<SoundTranscoder> Open(const AVCodecParameters& source);

  const AVCodecContext& codec() const { return *encoder_; }

  // Null ends the sound. A damaged packet becomes silence.
  absl::StatusOr<Packets> Transcode(const AVPacket* packet);

 private:
  absl::Status Resample(Owned<AVFrame> frame, Packets& packets);

  Owned<AVCodecContext> decoder_;
  std::optional<FilterChain> resampler_;
  Owned<AVCodecContext> encoder_;
  int64_t next_time_ = 0;  // Where the decoded sound ends.
};

}  // namespace fovea
