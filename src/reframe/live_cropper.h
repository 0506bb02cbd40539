#pragma once

#include <optional>
#include <vector>

#include "src/reframe/framing.h"
#include "src/reframe/scene.h"

namespace fovea {

// Crops a live stream without looking ahead. The window jumps to the subject at the start of a shot. It then rests
// until another place has been better for long enough, glides there, follows for as long as the subject moves, and
// comes to rest again. Not thread-safe.
class LiveCropper {
 public:
  // The aspect must pass CheckAspect().
  explicit LiveCropper(double aspect) : aspect_(aspect) {}

  // Before the first frame. Unless that follows a cut, the window starts at rest, centred where this one is.
  void StartFrom(const cv::Rect& window) { start_ = window; }

  // Takes the frames in order. Some may be left out.
  cv::Rect Follow(const CropScene& scene);

 private:
  bool UpdateBars(const CropScene& scene, bool at_once);
  void StartShot(const CropScene& scene);
  void JumpDuringFade(const CropScene& scene);
  void UpdateTarget(const std::vector<float>& scores, double seconds);
  void Glide(double seconds);
  void Rest();

  const double aspect_;
  std::optional<cv::Rect> start_;
  cv::Size display_size_;
  Bars bars_;
  std::vector<BarDetection> readings_;  // Since the last vote on the bars.
  double last_vote_ = 0;                // In seconds.
  double last_seconds_ = 0;
  FadeIn fade_in_;
  bool only_blank_ = true;  // So far in this shot.

  std::optional<Framing> framing_;
  std::vector<float> recent_scores_;  // Of each place.
  std::vector<float> missed_gain_;    // What each place would have gained over the target, lately.
  int target_ = 0;
  int direction_ = 0;  // 1 or -1 during a move, which never turns back by itself, and 0 at rest.
  double place_ = 0;
  double speed_ = 0;         // In places a second.
  double target_speed_ = 0;  // The speed of the target while it follows a subject.
};

}  // namespace fovea
