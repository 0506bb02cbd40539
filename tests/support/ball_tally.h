#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "src/ball/ball_finder.h"
#include "tests/support/ball_scene.h"

namespace fovea {

// Runs a BallFinder over one shot.
class BallRun {
 public:
  explicit BallRun(const BallFinderOptions& options = {}) : finder_(options) {}

  FoundBalls Next(const Picture& picture, double seconds) {
    const Timestamp time(std::llround(seconds * 1e6));
    if (window_.current && window_.current->display_size() != picture.geometry.DisplaySize()) window_ = {};
    window_ = window_.Advance(std::make_shared<const Frame>(picture, time, finder_.detail()));
    return finder_.Update(finder_.Measure(window_));
  }
  FoundBalls Next(const BallFootage& footage, int frame) {
    return Next(Picture::FromMat(footage.Render(frame)), footage.SecondsOf(frame));
  }

 private:
  BallFinder finder_;
  FrameWindow window_;
};

// A visible ball counts as found if a ball is seen within its radius, and the frame reports no more balls than it has.
struct BallTally {
  int labelled = 0;
  int found = 0;
  double error = 0;  // Summed over those found, in pixels.
  std::set<int64_t> tracks;

  void Add(const std::vector<FoundBall>& balls, const std::vector<BallTruth>& truths) {
    for (const FoundBall& ball : balls) tracks.insert(ball.track);
    for (const BallTruth& truth : truths) {
      if (!truth.visible) continue;
      ++labelled;
      const auto hit = std::ranges::find_if(balls, [&](const FoundBall& ball) {
        return ball.seen && cv::norm(ball.centre - truth.centre) <= truth.radius;
      });
      if (hit != balls.end() && balls.size() <= truths.size()) ++found, error += cv::norm(hit->centre - truth.centre);
    }
  }
  double share() const { return 1.0 * found / labelled; }
};

inline BallTally TallyFootage(const BallFootage& footage, double seconds, const BallFinderOptions& options = {}) {
  BallRun run(options);
  BallTally tally;
  for (int frame = 0; footage.SecondsOf(frame) < seconds; ++frame) {
    tally.Add(run.Next(footage, frame).balls, footage.TruthAt(footage.SecondsOf(frame)));
  }
  return tally;
}

}  // namespace fovea
