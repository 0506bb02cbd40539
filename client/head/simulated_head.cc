#include "client/head/simulated_head.h"

#include "src/saccade/random.h"

namespace fovea {

SimulatedHead::SimulatedHead(const HeadOptions& options, const cv::Mat3b& picture, uint64_t seed)
    : options_(options), camera_(options, picture), motors_(options), random_(SeededRandom(seed, /*purpose=*/2)) {}

absl::Status SimulatedHead::Start(uint32_t number, Motion by) {
  constexpr double kDegreesASecond = 300;
  constexpr double kRampSeconds = 0.02;
  constexpr size_t kKeptStops = 64;
  now_ = std::max(now_, after_.stopped_seconds);
  const Pose from = motors_.pose();
  motors_.Move(by, random_);
  const double end = now_ + kRampSeconds + cv::norm(motors_.pose() - from, cv::NORM_INF) / kDegreesASecond;
  before_ = std::exchange(after_, {motors_.position(), number, end});
  before_.moving = true;

  std::erase_if(turns_, [&](const Turn& turn) { return turn.end_seconds < now_ - options_.latency_seconds - 1; });
  turns_.push_back({now_, end, from, motors_.pose()});
  stops_.push_back(motors_.pose());
  if (stops_.size() > kKeptStops) stops_.pop_front();
  return absl::OkStatus();
}

absl::StatusOr<HeadState> SimulatedHead::AwaitStop() {
  now_ = std::max(now_, after_.stopped_seconds);
  return after_;
}

absl::StatusOr<TimedPicture> SimulatedHead::FrameFrom(double seconds) {
  constexpr double kRounding = 1e-6;
  const double earliest = std::max(seconds + kRounding, now_ - options_.latency_seconds - kRounding);
  next_frame_ = std::max(next_frame_, static_cast<int64_t>(std::ceil(earliest / kFrameSeconds)));
  const double captured = static_cast<double>(next_frame_++) * kFrameSeconds;
  now_ = std::max(now_, captured + options_.latency_seconds);
  return TimedPicture{Picture::FromMat(camera_.Capture(PoseAt(captured), random_)),
                      std::chrono::round<Timestamp>(std::chrono::duration<double>(captured))};
}

cv::Mat3b SimulatedHead::CaptureInColor(double seconds) {
  now_ = std::max(now_, seconds + options_.latency_seconds);
  return camera_.CaptureInColor(PoseAt(seconds), random_);
}

Pose SimulatedHead::PoseAt(double seconds) const {
  for (const auto& [start, end, from, to] : turns_) {
    if (seconds < end) return from + (to - from) * std::max(0.0, (seconds - start) / (end - start));
  }
  return motors_.pose();
}

}  // namespace fovea
