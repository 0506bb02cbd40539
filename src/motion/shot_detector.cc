#include "src/motion/shot_detector.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/motion/cut_check.h"

namespace fovea {
namespace {

constexpr float kCutToMark = 0.5F, kDueToFollow = 0.3F;
constexpr float kCutToCheck = 0.01F;
constexpr double kCalmGrayLevels = 2, kCalmSeconds = 0.4;
constexpr double kSecondsToSettle = 0.1;  // The frames just after a change show best where it ended.
constexpr double kShortestShotSeconds = 0.09;
constexpr size_t kMaxFramesOfChange = 1024;

// A false mark resets every tracker. So while the change seems to have time left, it waits to be surer.
float DueToMark(const shots::Verdict& verdict) { return std::clamp(0.75F - 0.7F * verdict.since_last, 0.75F, 0.99F); }

}  // namespace

std::optional<ShotSighting> ShotMarker::Next(Timestamp time, const shots::Verdict& verdict) {
  const double now = Seconds(time);
  const bool is_first = times_.empty();
  const bool within_change = last_due_ && *last_due_ == Seconds(times_.back());
  times_.push_back(time);
  if (times_.size() > kMaxFramesOfChange) times_.pop_front();
  if (is_first) return std::nullopt;
  const auto is_after_mark = [&](double seconds) { return !latest_ || seconds > marked_ + kShortestShotSeconds; };
  if (verdict.cut > kCutToMark && !within_change && is_after_mark(now)) {
    last_due_.reset();
    return latest_ = Mark(time);
  }

  if (last_due_ && verdict.due < kDueToFollow && now - *last_due_ > kSecondsToSettle) last_due_.reset();
  if (!last_due_ && verdict.due < DueToMark(verdict)) return std::nullopt;
  // A change that began by the latest mark is that one again, as when a fade was black at once and looked like a cut.
  const double began = now - verdict.since_first;
  ShotSighting sighting = !last_due_ && is_after_mark(began) ? Mark(time) : ShotSighting{};
  if (verdict.due >= kDueToFollow) last_due_ = now;
  sighting.first = FrameNear(std::min(began, marked_));
  sighting.last = std::max(FrameNear(now - verdict.since_last), sighting.first);
  if (!sighting.is_new && sighting.first == latest_->first && sighting.last == latest_->last) return std::nullopt;
  return latest_ = sighting;
}

ShotSighting ShotMarker::Mark(Timestamp time) {
  while (latest_ && times_.size() > 1 && times_.front() <= latest_->last) times_.pop_front();
  marked_ = Seconds(time);
  return {.is_new = true, .first = time, .last = time};
}

Timestamp ShotMarker::FrameNear(double seconds) const {
  return std::ranges::min(times_, {}, [&](Timestamp time) { return std::abs(Seconds(time) - seconds); });
}

std::optional<ShotSighting> ShotDetector::Next(const Frame& frame) {
  shots::Verdict verdict = network_.Step(meter_.Measure(frame.Bgr(View::k88), Seconds(frame.time())));
  const cv::Mat1b previous = std::exchange(previous_, frame.Gray(View::k88));
  const double now = Seconds(frame.time());
  if (previous.empty()) {
    calm_since_ = now;
  } else {
    // Two views of one room can look alike to the network. But no wild motion starts at full speed from rest.
    const bool stirs = cv::norm(previous, previous_, cv::NORM_L1) > kCalmGrayLevels * previous.size().area();
    const bool is_sudden = stirs && now - calm_since_ > kCalmSeconds;
    if (stirs) calm_since_ = now;
    if ((verdict.cut > kCutToCheck || is_sudden) && LooksLikeCut(previous, previous_)) verdict.cut = 1;
  }
  return marker_.Next(frame.time(), verdict);
}

}  // namespace fovea
