#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "src/face/face_tracker.h"
#include "src/face/rank_order.h"

namespace fovea {

struct FaceFinderOptions {
  std::optional<float> min_score;  // Unset for the detector's default.
  // The width of the narrowest face to find, as a share of the picture's longer side. With 0 the picture is searched at
  // its full size, and unset at Detail::k704.
  std::optional<float> smallest_face;
  bool explain = false;  // Only a RankOrderDetector can.

  absl::Status Validate() const;
};

// The faces of one stream, in the three steps of a Pipeline. The detector runs on keyframes, and a FaceTracker fills
// the gaps.
class FaceFinder {
 public:
  struct Work {
    bool key_frame = false;
    std::optional<std::vector<Face>> detections;
    std::vector<FiringMap> firing;  // On keyframes, with `explain`.
  };

  // The options must be valid.
  FaceFinder(std::shared_ptr<const FaceDetector> detector, const FaceFinderOptions& options);

  // What the frames must hold.
  Detail detail() const { return detail_; }

  Work Plan(const FrameWindow& window);
  void Measure(const FrameWindow& window, Work& work) const;
  std::vector<TrackedFace> Update(const FrameWindow& window, const Work& work, cv::Point2f turn = {});

 private:
  std::shared_ptr<const FaceDetector> detector_;
  FaceFinderOptions options_;
  float min_score_;
  Detail detail_;
  double last_keyframe_ = 0;  // In seconds. Used only by Plan.
  FaceTracker tracker_;       // Used only by Update.
};

// The part of a box that lies on a picture, in whole pixels. It may be empty.
cv::Rect WholePixelBox(const cv::Rect2f& box, cv::Size picture);

}  // namespace fovea
