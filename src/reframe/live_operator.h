#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace fovea::reframe {

// Moves a camera without knowing what is coming. It rests until another place has been better for long enough, glides
// there, follows for as long as the subject moves, and comes to rest again. `scores` always has one for each place.
class LiveOperator {
 public:
  // It opens on the subject, unless it is given a `place`. It cuts to a place that is `least_cut` places away or more.
  LiveOperator(std::vector<float> scores, std::optional<double> place, std::optional<int> least_cut);

  // `scores` is empty for a blank frame, and `seconds` have passed since the last. True if it cuts.
  bool Follow(const std::vector<float>& scores, double seconds);
  // For a time at which a jump is hardly seen. True if it jumps.
  bool JumpIfFarBetter(std::vector<float> scores);

  double place() const { return place_; }
  float best_recent_score() const { return std::ranges::max(recent_scores_); }

 private:
  bool IsCutAway(int place) const { return least_cut_ && std::abs(place - place_) >= *least_cut_; }
  bool UpdateTarget(const std::vector<float>& scores, double seconds);
  void Glide(double seconds);
  void Rest();

  std::optional<int> least_cut_;
  std::vector<float> recent_scores_;
  std::vector<float> missed_gain_;  // What each place would have gained over the target, lately.
  int target_ = 0;
  int direction_ = 0;  // 1 or -1 during a move, which never turns back by itself, and 0 at rest.
  double place_ = 0;
  double speed_ = 0;         // In places a second.
  double target_speed_ = 0;  // The speed of the target while it follows a subject.
  double seconds_since_cut_ = 0;
};

}  // namespace fovea::reframe
