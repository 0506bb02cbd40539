#pragma once

#include "src/reframe/cast.h"
#include "src/reframe/direction.h"
#include "src/reframe/live_operator.h"
#include "src/reframe/takes.h"

namespace fovea {

// Directs a live stream from the past alone, by the objective that files have. It has one window, which it may cut from
// subject to subject, and the whole picture. Not thread-safe.
class LiveDirector {
 public:
  explicit LiveDirector(Remit remit) : remit_(std::move(remit)) {}
  explicit LiveDirector(const DirectorOptions& options) : remit_{options} {}

  // Before the first frame. Unless that follows a cut, the window starts at rest, centred where this one is.
  void StartFrom(const cv::Rect& window) { start_ = window; }

  // Takes the frames in order. Some may be left out.
  Direction Next(CropScene scene);

 private:
  const reframe::Camera& window() const { return rushes_.cameras.front(); }

  bool UpdateBars(const CropScene& scene, bool at_once);
  void Open(const reframe::Moment& moment, const cv::Rect& area);
  float ScoreOf(size_t take, const reframe::Moment& moment) const;
  bool ChooseLayout(const reframe::Moment& moment, bool at_once, double seconds);

  const Remit remit_;
  std::optional<cv::Rect> start_;
  cv::Size display_size_;
  Bars bars_;
  std::vector<BarDetection> readings_;  // Since the last vote on the bars.
  double last_vote_ = 0;                // In seconds.
  double last_seconds_ = 0;
  FadeIn fade_in_;
  bool only_blank_ = true;  // So far in this shot.
  reframe::Roll roll_;

  reframe::Rushes rushes_;
  std::optional<reframe::LiveOperator> operator_;
  size_t take_ = 0;
  float missed_gain_ = 0;  // What the other take would have gained, lately.
  std::vector<DirectedPane> last_panes_;
};

}  // namespace fovea
