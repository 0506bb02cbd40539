#pragma once

#include <map>
#include <optional>
#include <span>

#include "src/talk/talk_network.h"

namespace fovea {

// Active speaker detection for one stream, from the past alone. Not thread-safe.
class TalkDetector {
 public:
  static constexpr int64_t kMaxBytes = TalkCues::kMaxFaces * (MouthMeter::kMaxBytes + (8 << 10));

  explicit TalkDetector(Detail detail) : cues_(detail) {}

  // Takes the frames in order, and sets `talking`. It is 0 for a face that has not been measured: a new one, or one of
  // the narrowest of more than TalkCues::kMaxFaces.
  void Update(const Frame& frame, std::span<TrackedFace> faces);

 private:
  struct Talker {
    talk::Lips lips;
    float talking = 0;
    int64_t last_tick = 0;
  };

  void Listen(const TalkTick& tick);
  void Watch(const TalkTick& tick);

  TalkCues cues_;
  std::optional<talk::Ear> ear_;  // Unset without sound, and for a silent sound track.
  int64_t ticks_ = 0, last_audible_ = 0;
  std::map<uint32_t, Talker> talkers_;  // By the face's id. One that is missing is kept for a moment.
};

}  // namespace fovea
