#include "src/ball/track/track_initiator.h"

#include <optional>

namespace fovea {
namespace {

// Lengths are in radii, which makes these hold at any distance and resolution.
constexpr double kMaxSpeed = 600;
constexpr double kMaxGravity = 700;  // A table-tennis ball falls at 490 radii a second squared.
constexpr double kMaxTrackletSeconds = 0.5;

bool LookAlike(const BallCandidate& a, const BallCandidate& b) {
  const auto [small, large] = std::minmax(a.ellipse.radius, b.ellipse.radius);
  return large < 1.35F * small + 0.7F && cv::norm(a.colour - b.colour) < 8 + 0.5 * std::max(a.contrast, b.contrast);
}

// How far a measured centre may be off, in pixels.
double PositionTolerance(const BallCandidate& candidate) {
  return 0.7 + 0.12 * candidate.ellipse.radius + 0.08 * candidate.ellipse.length;
}

// The gate: how far `next` is from the tracklet's predicted position. It fits if this is below 1.
double GateDistance(const Tracklet& tracklet, const BallDetection& next) {
  const BallDetection& last = tracklet.back();
  const double seconds = next.seconds - last.seconds, radius = last.candidate.ellipse.radius;
  if (tracklet.size() == 1) return cv::norm(next.position - last.position) / (radius * (1 + kMaxSpeed * seconds));
  const BallDetection& before = tracklet[tracklet.size() - 2];
  const cv::Point2d step = (last.position - before.position) * (seconds / (last.seconds - before.seconds));
  cv::Point2d miss = next.position - last.position - step;
  miss.y -= std::clamp(miss.y, 0.0, kMaxGravity * radius * seconds * (next.seconds - before.seconds) / 2);
  return cv::norm(miss) / (2 * PositionTolerance(next.candidate) + 0.15 * cv::norm(step));
}

}  // namespace

// The more clutter a scene has, the likelier it is that some detections line up by chance.
double TrackInitiator::ScoreThreshold(const std::vector<BallDetection>& detections, double frame_seconds) {
  constexpr double kMemorySeconds = 1;
  double clutter = 0;
  for (const BallDetection& detection : detections)
    clutter += std::min(1.0, std::pow(detection.candidate.contrast / 25.0, 2));
  elapsed_seconds_ = std::min(elapsed_seconds_ + frame_seconds, std::max(kMemorySeconds, frame_seconds));
  clutter_ += (clutter - clutter_) * frame_seconds / elapsed_seconds_;
  return 1.8 + 0.4 * std::clamp(clutter_ - 1, 0.0, 5.0);
}

void TrackInitiator::Retime(const std::map<double, double>& times) {
  for (Tracklet& tracklet : tracklets_) {
    for (BallDetection& detection : tracklet) detection.seconds = Retimed(detection.seconds, times);
  }
}

std::vector<Tracklet> TrackInitiator::Add(const std::vector<BallDetection>& detections, double frame_seconds) {
  constexpr size_t kMaxTracklets = 256;
  constexpr size_t kMaxTrackletSize = 64;
  const double needed = ScoreThreshold(detections, frame_seconds);
  if (detections.empty()) return {};
  const double now = detections.front().seconds;
  std::erase_if(tracklets_,
                [&](const Tracklet& tracklet) { return now - tracklet.back().seconds > 2.5 * frame_seconds; });

  std::vector<Tracklet> grown, complete;
  for (const BallDetection& detection : detections) {
    // It may be the first of a flight, or the second, or continue the longest tracklet that it fits.
    std::vector<Tracklet> own = {{detection}};
    const Tracklet* longest = nullptr;
    for (const Tracklet& tracklet : tracklets_) {
      if (!LookAlike(tracklet.back().candidate, detection.candidate) || GateDistance(tracklet, detection) >= 1)
        continue;
      if (tracklet.size() == 1) {
        own.push_back({tracklet.back(), detection});
      } else if (longest == nullptr || tracklet.size() >= longest->size()) {
        longest = &tracklet;
      }
    }
    if (longest != nullptr) {
      Tracklet& tracklet = own.emplace_back(*longest);
      tracklet.push_back(detection);
      while (tracklet.size() > kMaxTrackletSize ||
             (tracklet.size() > 6 && now - tracklet.front().seconds > kMaxTrackletSeconds)) {
        tracklet.erase(tracklet.begin());
      }
      if (TrackletScore(tracklet) >= needed) {
        complete.push_back(std::move(tracklet));
        continue;
      }
    }
    std::ranges::move(own, std::back_inserter(grown));
  }

  // A detection belongs to one ball only.
  for (const Tracklet& taken : complete) {
    std::erase_if(tracklets_, [&](const Tracklet& tracklet) {
      return std::ranges::count(taken, tracklet.back().position, &BallDetection::position) > 0;
    });
  }
  std::ranges::move(grown, std::back_inserter(tracklets_));
  if (tracklets_.size() > kMaxTracklets) tracklets_.erase(tracklets_.begin(), tracklets_.end() - kMaxTracklets);
  return complete;
}

}  // namespace fovea
