#include "src/localize/point_tracker.h"

#include "src/base/checkpoint.h"

namespace fovea {

PointTracker::PointTracker(std::vector<RememberedPoint> points, const Options& options)
    : points_(std::move(points)), options_(options) {}

std::shared_ptr<const LogPolarSensor> PointTracker::SensorFor(const Frame& frame) {
  const cv::Size size = frame.DetailedGray(kLocalizeDetail).size();
  if (options_.log_polar_share && (sensor_ == nullptr || sensor_->size() != size)) {
    sensor_ = std::make_shared<const LogPolarSensor>(size, *options_.log_polar_share);
  }
  return sensor_;
}

std::vector<Match> PointTracker::Follow(const Scene& scene, Timestamp time, bool starts_shot) {
  // A point that stays hidden would otherwise cost the most in every frame.
  constexpr std::chrono::milliseconds kThoroughSearchInterval(500);
  if (starts_shot || tracks_.empty()) tracks_.assign(points_.size(), {.next_thorough_search = time});
  std::vector<Match> matches;
  for (size_t i = 0; i < points_.size(); ++i) {
    Checkpoint();
    Track& track = tracks_[i];
    LocateOptions options = options_.locate;
    options.thorough &= time >= track.next_thorough_search;
    const Match& match = matches.emplace_back(fovea::Follow(points_[i], scene, track.last_found, options));
    if (match.found) {
      track.last_found = match;
    } else if (options.thorough) {
      track.next_thorough_search = time + kThoroughSearchInterval;
    }
  }
  return matches;
}

}  // namespace fovea
