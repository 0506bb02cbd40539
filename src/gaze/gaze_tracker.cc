#include "src/gaze/gaze_tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fovea {
namespace {

// Distances are shares of the picture's longer side, which usually spans about 30 degrees of the viewer's field.
constexpr double kNearEnough = 0.02;         // A target this near needs no movement.
constexpr double kCatchUpDistance = 0.06;    // One this far needs a jump.
constexpr double kMinFollowSpeed = 0.05;     // Per second.
constexpr double kMaxFollowSpeed = 1.0;      // Per second. A peak that moves faster has hopped.
constexpr double kVelocitySeconds = 0.2;     // The target's velocity is a mean over about this long.
constexpr double kCorrectionSeconds = 0.15;  // How fast a following eye closes the gap.

constexpr float kRivalMargin = 1.1F;  // By how much another peak must be higher to draw the eye.
constexpr double kReactionSeconds = 0.12;
constexpr double kMinFixationSeconds = 0.25;

double ShareAfter(double seconds, double time_constant) { return 1 - std::exp(-seconds / time_constant); }

}  // namespace

GazeTracker::GazeTracker(cv::Size display_size) : display_size_(display_size) {}

Gaze GazeTracker::Look(const Map& density, double seconds) {
  const bool first = attention_.empty();
  grid_ = density.size();
  attention_.Add(density, seconds);
  const EyeMovement movement = first ? JumpTo(attention_.Highest().place) : Move(seconds);
  return {.point = ToPixels(gaze_), .movement = movement};
}

Gaze GazeTracker::Hold() {
  attention_ = {};
  return {.point = ToPixels(gaze_)};
}

void GazeTracker::Shift(cv::Point2f pixels) {
  const cv::Point2f cells = InCells(pixels);
  attention_.Shift(cells);
  gaze_ += cells;
  target_ += cells;
}

float GazeTracker::AttentionOn(cv::Rect2f box) const {
  const cv::Point2f first = InCells(box.tl()), last = InCells(box.br());
  return attention_.HeightWithin(
      {cv::Point(cvFloor(first.x), cvFloor(first.y)), cv::Point(cvCeil(last.x), cvCeil(last.y))});
}

EyeMovement GazeTracker::Move(double seconds) {
  const double side = std::max(grid_.width, grid_.height);
  const Peak target = attention_.Uphill(target_);
  const cv::Point2f step = target.place - std::exchange(target_, target.place);
  const bool hopped = cv::norm(step) > kMaxFollowSpeed * side * seconds;
  const cv::Point2f velocity = hopped ? cv::Point2f() : step / seconds;
  target_velocity_ += (velocity - target_velocity_) * ShareAfter(seconds, kVelocitySeconds);

  const Peak highest = attention_.Highest();
  const double gap = cv::norm(target_ - gaze_) / side;
  const bool outdone = highest.height > kRivalMargin * target.height || gap > kCatchUpDistance;
  seconds_outdone_ = outdone ? seconds_outdone_ + seconds : 0;
  seconds_since_jump_ += seconds;
  if (seconds_outdone_ >= kReactionSeconds && seconds_since_jump_ >= kMinFixationSeconds) {
    return JumpTo(highest.height > kRivalMargin * target.height ? highest.place : target_);
  }

  const double speed = cv::norm(target_velocity_) / side;
  following_ = gap <= kCatchUpDistance &&
               (following_ ? speed > kMinFollowSpeed / 2 : speed > kMinFollowSpeed && gap > kNearEnough);
  if (!following_) return EyeMovement::kHold;
  gaze_ += target_velocity_ * seconds;
  gaze_ += (target_ - gaze_) * ShareAfter(seconds, kCorrectionSeconds);
  return EyeMovement::kFollow;
}

EyeMovement GazeTracker::JumpTo(cv::Point2f place) {
  if (place != target_) target_velocity_ = {};  // A jump that catches up keeps what it knows of the motion.
  following_ = target_velocity_ != cv::Point2f();
  gaze_ = target_ = place;
  seconds_since_jump_ = seconds_outdone_ = 0;
  return EyeMovement::kJump;
}

std::vector<Fixation> GazeTracker::Fixations(int count) const {
  std::vector<Fixation> fixations;
  if (attention_.empty()) return fixations;
  const std::vector<Peak> peaks = attention_.Scan(count);
  for (const Peak& peak : peaks) fixations.push_back({ToPixels(peak.place), peak.height / peaks.front().height});
  return fixations;
}

cv::Point2f GazeTracker::InCells(cv::Point2f pixels) const {
  const cv::Size2f grid = grid_, display = display_size_;
  return {pixels.x * grid.width / display.width, pixels.y * grid.height / display.height};
}

cv::Point2f GazeTracker::ToPixels(cv::Point2f place) const {
  const auto scale = [](float cell, int cells, int pixels) {
    return static_cast<float>(std::clamp((cell + 0.5) * pixels / cells - 0.5, 0.0, pixels - 1.0));
  };
  return {scale(place.x, grid_.width, display_size_.width), scale(place.y, grid_.height, display_size_.height)};
}

}  // namespace fovea
