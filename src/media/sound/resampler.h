#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "src/media/libav/libav.h"

namespace fovea {

// 16-bit samples at kSoundRate, in one channel or two interleaved.
struct SoundRun {
  int64_t start = 0;  // In samples, from the clock's zero.
  int channels = 1;
  std::vector<int16_t> samples;

  int64_t end() const { return start + std::ssize(samples) / channels; }
};

// Turns any sound into runs. It keeps about a millisecond back until the sound goes on or breaks off.
class SoundResampler {
 public:
  // `start` is in samples at kSoundRate. Sound that starts within `slack` of those of where the last ended continues
  // it.
  absl::StatusOr<std::vector<SoundRun>> Convert(const AVFrame& sound, int64_t start, int64_t slack);

 private:
  struct Format {
    int rate = 0;
    int sample_format = 0;
    int channels = 0;
    uint64_t speakers = 0;  // Zero if they have no names.

    bool operator==(const Format&) const = default;
  };

  absl::Status Restart(const Format& format, int64_t start);
  void Pull(const uint8_t** planes, int count, std::vector<SoundRun>& runs);

  Owned<SwrContext> context_;
  Format format_;      // Its rate is zero unless the context is ready.
  int64_t start_ = 0;  // Of the unbroken sound so far.
  int64_t taken_ = 0;  // Since then, in the source's samples,
  int64_t given_ = 0;  // and in those of the runs.
};

}  // namespace fovea
