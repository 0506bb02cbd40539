#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fovea/face/face.h"
#include "fovea/frame/frame.h"

namespace fovea {

// Tracks faces from frame to frame by their pixels, and corrects the tracks with detections. So boxes follow motion at
// once, while the detector's noise is damped. In pixels of the displayed picture. Not thread-safe.
class FaceTracker {
 public:
  // A detection that scores less starts no track, but down to WeakestUsefulScore() it keeps one going for a while.
  FaceTracker(float min_score, Detail detail) : min_score_(min_score), detail_(detail) {}
  static float WeakestUsefulScore(float min_score) { return min_score / 2; }

  // The faces of the window's frame, best first. `detections` is unset if the detector did not run. A window with no
  // earlier frame ends all tracks. `turn` is the known shift of the whole picture, from a pan-tilt head.
  std::vector<TrackedFace> Update(const FrameWindow& window, const std::optional<std::vector<Face>>& detections,
                                  cv::Point2f turn = {});

 private:
  struct Track {
    TrackedFace tracked;
    double last_confident = 0;  // When it last had a detection of `min_score` or more, in seconds.
    double last_detected = 0;
    int misses = 0;        // In a row.
    bool visible = true;   // A hidden track only keeps its id, in case the face comes back.
    cv::Point2f velocity;  // In pixels a second.
  };

  void Propagate(Track& track, const FrameWindow& window, cv::Point2f turn) const;
  void Correct(const std::vector<Face>& detections, double now);
  void ApplyDetection(Track& track, const Face& detection, double now) const;

  float min_score_;
  Detail detail_;
  std::vector<Track> tracks_;
  uint32_t last_id_ = 0;
};

// Template tracking: where a face of one frame is in the next, by the shift and zoom that match its pixels best. It
// searches up to half a box away from `expected_shift`, and gives nothing if the match is poor. The frames have one
// size, and all is in pixels of the displayed picture. The cost does not depend on the face's size.
std::optional<Face> TrackFace(const Face& face, cv::Point2f expected_shift, const Frame& before, const Frame& after,
                              Detail detail);

inline cv::Point2f MiddleOf(const cv::Rect2f& box) { return (box.tl() + box.br()) / 2; }

}  // namespace fovea
