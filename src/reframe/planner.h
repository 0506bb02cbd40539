#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "src/reframe/framing.h"
#include "src/reframe/scene.h"

namespace fovea {

// Plans the crop of a file, a shot at a time, as a camera operator who knows what is coming: the window stands still
// unless a move pays, and then eases in and out. It holds frames back until their shot ends. When a shot is too long
// to hold, it settles the older half of the held frames, so memory is bounded and time is linear. Not thread-safe.
class CropPlanner {
 public:
  static constexpr size_t kMaxHeldFrames = 360;
  static constexpr double kMaxHeldSeconds = 20;
  static constexpr int64_t kMaxBytes = kMaxHeldFrames * CropScene::kMaxBytes;

  // The aspect must pass CheckAspect().
  explicit CropPlanner(double aspect) : aspect_(aspect) {}

  double aspect() const { return aspect_; }

  // Before the first frame. Unless that follows a cut, the window starts at rest, centred where this one is.
  void StartFrom(const cv::Rect& window) { start_ = window; }

  // Takes the frames in order, with nothing for one that has no picture. Returns the windows that are now settled, one
  // for each of the oldest frames that had none. That of a frame without a picture is empty.
  std::vector<cv::Rect> Add(std::optional<CropScene> scene);

  // The windows of all frames that are still held.
  std::vector<cv::Rect> Finish() { return Settle(held_.size()); }

 private:
  struct Held {
    std::optional<CropScene> scene;
    double tick;    // When it is shown, on the shot's clock.
    double weight;  // How much it counts, up to 1.
  };

  void Hold(std::optional<CropScene> scene, bool is_mixed, std::vector<cv::Rect>& settled);
  bool StartShotWithin(const CropScene& mark, std::vector<cv::Rect>& settled);
  void StartShot(const CropScene& first, std::vector<cv::Rect>& settled);
  std::vector<cv::Rect> Settle(size_t count);
  void ChooseFraming();
  void ExtendPath(int64_t last_kept);
  cv::Mat1f GainsFrom(int64_t first_tick) const;
  double PlaceAt(double tick) const;

  const double aspect_;
  std::optional<cv::Rect> start_;
  cv::Size display_size_;
  Bars bars_;
  std::optional<Framing> framing_;
  std::deque<Held> held_;
  double last_seconds_ = 0;
  double last_tick_ = 0;
  double shot_tick_ = 0;  // When the shot began.
  double shot_seconds_ = 0;
  FadeIn fade_in_;
  bool only_blank_ = true;  // So far in this shot.
  std::deque<int> path_;    // The settled places, a tick apart. They are the control points of the window's spline.
  int64_t path_begin_ = 0;  // The tick of the first.
};

// The best window of a single picture.
cv::Rect CropStill(CropScene scene, double aspect);

}  // namespace fovea
