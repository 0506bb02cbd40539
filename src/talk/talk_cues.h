#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "src/talk/mouth_meter.h"
#include "src/talk/sound_bands.h"

namespace fovea {

// What was seen and heard in 40 ms.
struct TalkTick {
  static constexpr double kSeconds = 0.04;
  using Sound = std::array<SoundBands, 2>;  // For each half.

  std::optional<Sound> sound;
  std::map<uint32_t, MouthCues> mouths;  // By the face's id.
  float frame_ticks = 1;                 // The time between the two frames that were compared, in ticks.
};

// Measures the mouths and the sound of one stream, and resamples both to ticks, so that what follows need not know the
// frame rate. Not thread-safe.
class TalkCues {
 public:
  static constexpr size_t kMaxFaces = 16;  // Of more, the widest are measured.

  // It sees no more than `detail`, so that what else asks for more does not change its answers.
  explicit TalkCues(Detail detail) : detail_(detail) {}

  // Takes the frames in order, and gives the ticks that each completes: at most half a second's.
  std::vector<TalkTick> Update(const Frame& frame, std::span<const TrackedFace> faces);

 private:
  struct Mouth {
    MouthMeter meter;
    std::optional<MouthCues> latest;  // For a tick's length.
    MouthCues sum;                    // Over the `seconds` of the open tick that are measured.
    double seconds = 0;
  };

  void MeasureMouths(const Frame& frame, std::span<const TrackedFace> faces, float frame_ticks);
  void Accumulate(double seconds);

  Detail detail_;
  std::map<uint32_t, Mouth> mouths_;
  std::optional<double> measured_;  // The time of the last frame that was.
  double open_seconds_ = 0;         // How much of the open tick had passed by then.
};

}  // namespace fovea
