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

// Marks in each scene what the user has asked to follow. The points of one frame are followed together, until their
// shot ends or later points take over.
class SubjectFollower {
 public:
  static constexpr int64_t kMaxBytes = 96 << 10;

  explicit SubjectFollower(NamedSubjects named) : named_(std::move(named)) {}

  // Takes the frames in order. The scene has its faces already.
  void Mark(const Frame& frame, bool starts_shot, CropScene& scene);

 private:
  NamedSubjects named_;  // Without the points that have had their turn.
  std::vector<uint32_t> faces_at_points_;
  std::vector<PatchTracker> patches_;
};

}  // namespace fovea
