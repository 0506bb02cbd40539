#pragma once

#include "fovea/analyzer.h"
#include "src/reframe/scene.h"

namespace fovea {

// Notices a subject to follow that the analysis never finds.
class FollowCheck {
 public:
  explicit FollowCheck(const SceneOptions& options) : missing_(options.follow) {}

  // Takes the frames in order.
  void Add(const CropScene& scene);

  // NotFound, naming the first that no scene has marked.
  absl::Status Finish() const;

 private:
  std::vector<Subject> missing_;
  cv::Size size_;
  double seconds_ = 0;  // Of the last frame.
};

}  // namespace fovea
