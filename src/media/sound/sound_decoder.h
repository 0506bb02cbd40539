#pragma once

#include <functional>
#include <optional>
#include <string>

#include "src/media/sound/sound_buffer.h"
#include "src/media/sound/sound_queue.h"

namespace fovea {

// Decodes a track of sound as far as the pictures need it. What cannot be decoded is a gap.
class SoundDecoder {
 public:
  using Warning = std::function<void(const std::string&)>;

  // `warn` is called once at most.
  SoundDecoder(const AVCodecParameters& format, Warning warn);

  bool is_open() const { return codec_ != nullptr; }

  // The span of the picture at `time`. `origin` is the packets' time at which the pictures' time is zero.
  Sound SpanBefore(Timestamp time, int64_t origin, SoundQueue& packets);

 private:
  absl::Status Decode(const AVPacket& packet, int64_t origin);

  Warning warn_;
  Owned<AVCodecContext> codec_;
  const Owned<AVFrame> frame_ = NewFrame();
  SoundBuffer buffer_;
  std::optional<int64_t> next_time_;   // Where the decoded sound ends.
  std::optional<int64_t> packet_end_;  // Where the container says so, if the latest packet gave any.
  int failures_ = 0;
};

}  // namespace fovea
