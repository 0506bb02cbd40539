#pragma once

#include <map>

#include "fovea/frame/frame.h"
#include "src/motion/patch_tracker.h"
#include "src/reframe/scene.h"

namespace fovea {

struct NamedSubjects {
  std::vector<uint32_t> faces;
  std::multimap<double, cv::Point2f> points;  // By their time in seconds.
};

// Marks in each scene what the user has asked to follow. A point takes over from the one before, and lasts until its
// shot ends.
class SubjectFollower {
 public:
  static constexpr int64_t kMaxBytes = 32 << 10;

  explicit SubjectFollower(NamedSubjects named) : named_(std::move(named)) {}

  // Takes the frames in order. The scene has its faces already.
  void Mark(const Frame& frame, bool starts_shot, CropScene& scene);

 private:
  NamedSubjects named_;  // Without the points that have had their turn.
  uint32_t face_at_point_ = 0;
  std::optional<PatchTracker> patch_;
};

}  // namespace fovea
