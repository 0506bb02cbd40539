#include "src/wire/dropped_sound.h"

#include <algorithm>
#include <cmath>

#include "src/frame/sound_limits.h"
#include "src/wire/frame.h"

namespace fovea {

void PrependSound(const v1::Sound& earlier, v1::Frame& frame) {
  constexpr double kFilterSeconds = 0.004;  // The server's resampler needs a little more.
  if (earlier.samples().empty() || !SoundFromProto(earlier).ok()) return;
  const v1::Sound& own = frame.sound();
  const uint32_t channels = std::max(earlier.channels(), 1U);
  const bool has_own = !own.samples().empty();
  if (has_own && (own.rate() != earlier.rate() || std::max(own.channels(), 1U) != channels)) return;

  // In samples of each channel, from the start of `earlier`.
  const size_t step = channels * sizeof(int16_t), held = earlier.samples().size() / step;
  const auto at = [&](double seconds) { return std::round((seconds - earlier.start_seconds()) * earlier.rate()); };
  const double now = at(frame.time_seconds());
  const double first = std::max(0.0, at(frame.time_seconds() - Seconds(kSoundSpan) - kFilterSeconds));
  const double end = has_own ? at(own.start_seconds()) : std::min(now, static_cast<double>(held));
  const bool adds = first < static_cast<double>(held) && first < end && end <= now + 1;  // False for any NaN.
  if (!adds) return;

  const size_t bytes = static_cast<size_t>(end - first) * step;
  std::string joined = earlier.samples().substr(static_cast<size_t>(first) * step, bytes);
  joined.resize(bytes);  // A gap is silence.
  joined += own.samples();
  if (!CheckSound(earlier.rate(), channels, std::ssize(joined) / 2).ok()) return;
  v1::Sound& sound = *frame.mutable_sound();
  sound.set_samples(std::move(joined));
  sound.set_rate(earlier.rate());
  sound.set_channels(channels);
  sound.set_start_seconds(earlier.start_seconds() + first / earlier.rate());
}

}  // namespace fovea
