#include "src/ball/repeated_frames.h"

#include <algorithm>
#include <utility>

#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

constexpr int kThumbnailScale = 4;

// The largest difference in any colour, near the balls or else anywhere.
double LargestChange(const cv::Mat3b& from, const cv::Mat3b& to, std::span<const Ellipse> balls) {
  if (balls.empty()) return cv::norm(from, to, cv::NORM_INF);
  double largest = 0;
  for (const Ellipse& ball : balls) {
    const cv::Rect around = ball.Grown(kThumbnailScale).Bounds(to.size() * kThumbnailScale);
    const cv::Rect position(around.tl() / kThumbnailScale, around.br() / kThumbnailScale);
    if (!position.empty()) largest = std::max(largest, cv::norm(from(position), to(position), cv::NORM_INF));
  }
  return largest;
}

}  // namespace

cv::Mat3b RepeatThumbnail(const cv::Mat3b& bgr) {
  cv::Mat3b small = bgr;
  for (int scale = 1; scale < kThumbnailScale && std::min(small.cols, small.rows) >= 2; scale *= 2) {
    const cv::Size half(small.cols / 2, small.rows / 2);
    cv::resize(small(cv::Rect({}, half * 2)), small, half, 0, 0, cv::INTER_AREA);
  }
  return small;
}

FrameKind RepeatDetector::Classify(const cv::Mat3b& thumbnail, double seconds, std::span<const Ellipse> balls,
                                   std::optional<bool> repeat_expected) {
  constexpr double kMinMotion = 12;           // Levels of 255.
  constexpr double kMaxRepeatSeconds = 0.09;  // Seconds. After that the scene itself stands still.
  const double change = LargestChange(latest_, thumbnail, balls);
  if (!earlier_.empty() && seconds - since_ < kMaxRepeatSeconds) {
    const double change_before = LargestChange(earlier_, latest_, balls);
    // A repeat that was encoded as a keyframe differs more than others. But a ball also barely moves at the top of its
    // flight, so the threshold is strict until there is a cadence, and stricter if other things move on.
    double share = repeat_expected == true ? 0.6 : 0.16;
    if (!repeat_expected && change < share * change_before && LargestChange(latest_, thumbnail, {}) > change_before / 3)
      share = 0.08;
    if (change_before >= kMinMotion && change < share * change_before) return FrameKind::kRepeat;
  }
  earlier_ = std::exchange(latest_, thumbnail);
  since_ = seconds;
  return change >= kMinMotion ? FrameKind::kMoved : FrameKind::kStill;
}

double CadenceClock::Cadence::Lag(int64_t frame) const {
  // The cadence may be wrong about a frame, so even one that should be a repeat gets a time of its own.
  return Repeats(frame) ? 0 : (Place(frame) - (pictures - 1) / 2.0) / pictures;
}

CadenceClock::CadenceClock(double first_stamp) : ticks_{{0, first_stamp, 0, first_stamp}} {
  // The commonest first, since it wins a tie: 30 as 60, 24 as 30, 25 as 30, 24 as 60, 25 as 60, and so on.
  constexpr std::pair<int, int> kConversions[] = {{1, 1}, {2, 1}, {5, 4}, {6, 5}, {5, 2}, {12, 5},
                                                  {3, 1}, {4, 1}, {5, 1}, {3, 2}, {5, 3}, {25, 12}};
  for (const auto& [frames, pictures] : kConversions) {
    for (int phase = 0; phase < frames; ++phase) cadences_.push_back({frames, pictures, phase});
  }
}

std::optional<bool> CadenceClock::ExpectsRepeat() const {
  constexpr double kRepeatsToConfirm = 2;
  if (cadences_.front().misses - cadences_[cadence_].misses < kRepeatsToConfirm) return std::nullopt;
  return cadences_[cadence_].Repeats(ticks_.back().frame + 1);
}

// A recorder that drops frames repeats pictures too, but at random, and its stamps are right. So a cadence must explain
// most of the repeats.
size_t CadenceClock::BestCadence() const {
  const auto best = std::ranges::min_element(cadences_, {}, &Cadence::misses);
  return 2 * best->misses < cadences_.front().misses ? best - cadences_.begin() : 0;
}

double CadenceClock::TimeOf(const Tick& tick, double time_before) const {
  const double time = tick.stamp - cadences_[cadence_].Lag(tick.frame) * tick.step;
  return time > time_before ? time : time_before + tick.step / 10;
}

CadenceClock::Reading CadenceClock::Read(double stamp, FrameKind kind) {
  constexpr double kMemory = 0.97;  // The decay of `misses` with each frame that has motion.
  constexpr size_t kMaxTicks = 64;
  Tick tick{ticks_.back().frame + 1, stamp, stamp - ticks_.back().stamp};
  if (kind != FrameKind::kStill) {
    for (Cadence& cadence : cadences_) {
      cadence.misses = kMemory * cadence.misses + (cadence.Repeats(tick.frame) != (kind == FrameKind::kRepeat) ? 1 : 0);
    }
  }
  Reading reading;
  if (const size_t best = BestCadence(); best != cadence_) {
    cadence_ = best;
    double before = ticks_.front().stamp - 1;
    for (Tick& earlier : ticks_) {
      before = TimeOf(earlier, before);
      if (before != earlier.seconds) reading.revised[std::exchange(earlier.seconds, before)] = before;
    }
  }
  reading.seconds = tick.seconds = TimeOf(tick, ticks_.back().seconds);
  ticks_.push_back(tick);
  if (ticks_.size() > kMaxTicks) ticks_.pop_front();
  return reading;
}

}  // namespace fovea
