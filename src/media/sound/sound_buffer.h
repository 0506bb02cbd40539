#pragma once

#include <memory>
#include <vector>

#include <absl/status/status.h>

#include "fovea/frame/sound.h"

struct AVFrame;

namespace fovea {

// Joins the pieces of one stream's sound, which may come in any order, and cuts each frame's span from them. Where
// pieces overlap, the later one counts. It holds a few seconds, and then forgets what came first. Not thread-safe.
class SoundBuffer {
 public:
  SoundBuffer();
  SoundBuffer(SoundBuffer&&) noexcept;
  ~SoundBuffer();

  // A piece past the limits is an error, and changes nothing. An empty one is ignored.
  absl::Status Add(const Sound& piece);
  // A decoder's output. Containers round their times, so it joins the sound before it if it nearly fits.
  absl::Status Add(const AVFrame& decoded, Timestamp start);

  // What it has of the kSoundSpan before `time`, in one channel at kSoundRate. Frames must ask in the order of display.
  Sound SpanBefore(Timestamp time);

  // The most memory that it takes for such sound as it has been given.
  int64_t MostBytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The result of SpanBefore(time), as Frame::sound() gives it.
std::vector<float> FrameSamples(const Sound& span, Timestamp time);

}  // namespace fovea
