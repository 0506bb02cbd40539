#pragma once

#include "src/reframe/cast.h"
#include "src/reframe/shot_editor.h"

namespace fovea {

// Directs a file, a shot at a time, knowing what is coming. It holds frames back until their shot ends. When a shot is
// too long to hold, it settles the older part of the held frames, so memory is bounded and time is linear. Not
// thread-safe.
class Director {
 public:
  explicit Director(Remit remit) : remit_(std::move(remit)) {}

  const Remit& remit() const { return remit_; }
  int64_t most_bytes() const;

  // Before a crop's first frame. Unless that follows a cut, the window starts at rest, centred where this one is.
  void StartFrom(const cv::Rect& window) { start_ = window; }

  // Takes the frames in order, with nothing for one that has no picture. Returns the directions that are now settled,
  // one for each of the oldest frames that had none.
  std::vector<Direction> Add(std::optional<CropScene> scene);

  // Those of all frames that are still held. A video of one frame is a still.
  std::vector<Direction> Finish();

 private:
  void Hold(std::optional<CropScene> scene, bool is_mixed, std::vector<Direction>& settled);
  bool StartShotWithin(const CropScene& mark, std::vector<Direction>& settled);
  void StartShot(const CropScene& first, std::vector<Direction>& settled);
  std::vector<Direction> Settle(size_t count);
  void FindBars();

  Remit remit_;
  std::optional<cv::Rect> start_;
  cv::Size display_size_;
  Bars bars_;
  reframe::Roll roll_;
  std::optional<reframe::ShotEditor> editor_;
  std::deque<reframe::HeldFrame> held_;
  int64_t frames_ = 0;
  double last_seconds_ = 0;
  double last_tick_ = 0;
  double shot_tick_ = 0;  // When the shot began.
  double shot_seconds_ = 0;
  FadeIn fade_in_;
  bool only_blank_ = true;     // So far in this shot.
  bool shot_is_told_ = false;  // A direction has said that it starts.
};

// The best way to show a single picture.
Direction DirectStill(const CropScene& scene, Remit remit);

}  // namespace fovea
