#include "src/frame/sound_limits.h"

#include "fovea/base/status.h"

namespace fovea {

absl::Status CheckSound(int64_t rate, int64_t channels, int64_t samples) {
  constexpr int64_t kMinRate = 8'000, kMaxRate = 192'000, kMaxChannels = 8, kMaxSeconds = 2;
  if (rate < kMinRate || rate > kMaxRate) {
    return InvalidArgument("sound.rate is {}; it must be from {} to {} samples a second", rate, kMinRate, kMaxRate);
  }
  if (channels < 1 || channels > kMaxChannels) {
    return InvalidArgument("sound.channels is {}; it must be from 1 to {}", channels, kMaxChannels);
  }
  if (samples % channels != 0) {
    return InvalidArgument("sound.samples has {} samples, which {} channels cannot share; check the channels", samples,
                           channels);
  }
  if (samples / channels > kMaxSeconds * rate) {
    return ResourceExhausted(
        "the sound lasts {:g} s, past the limit of {} s a frame; give what ends at the frame's time",
        static_cast<double>(samples) / static_cast<double>(channels * rate), kMaxSeconds);
  }
  return absl::OkStatus();
}

}  // namespace fovea
