#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "src/face/face_tracker.h"

namespace fovea {

// Active speaker detection, by how much more each mouth has recently moved than the rest of its face. Not thread-safe.
class SpeakerDetector {
 public:
  // Takes the frames in order. For each face it gives a logarithm of that movement, which means something only relative
  // to the other faces. Nothing for a face that is alone, new or tiny.
  std::vector<std::optional<float>> Update(const FrameWindow& window, std::span<const TrackedFace> faces);

 private:
  // An exponential moving average.
  struct Talk {
    float sum = 0, weight = 0;
  };

  std::map<uint32_t, Talk> talks_;  // By the face's id.
  double last_seconds_ = 0;
};

}  // namespace fovea
