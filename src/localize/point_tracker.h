#pragma once

#include <optional>
#include <vector>

#include "fovea/localize/locate.h"

namespace fovea {

// Tracks points through the frames of one stream. Its answers depend on the frames and their time stamps alone.
class PointTracker {
 public:
  struct Options {
    LocateOptions locate;
    std::optional<float> log_polar_share;  // See LogPolarSensor. Nothing for a uniform sensor.
  };

  PointTracker(std::vector<RememberedPoint> points, const Options& options);

  bool has_sensor() const { return options_.log_polar_share.has_value(); }

  // The sensor for the frame's Scene; null if it is uniform. This and Follow() each take the frames in order, but may
  // run at the same time for different frames.
  std::shared_ptr<const LogPolarSensor> SensorFor(const Frame& frame);
  // A match for each point. A frame that starts a shot is independent of those before it.
  std::vector<Match> Follow(const Scene& scene, Timestamp time, bool starts_shot);

  Map DistanceImage(size_t point, const Scene& scene, const Match& match) const {
    return fovea::DistanceImage(points_[point], scene, match, options_.locate.method);
  }

 private:
  struct Track {
    Match last_found;
    Timestamp next_thorough_search{};
  };

  std::vector<RememberedPoint> points_;
  Options options_;
  std::shared_ptr<const LogPolarSensor> sensor_;  // Used only by SensorFor().
  std::vector<Track> tracks_;                     // Used only by Follow().
};

}  // namespace fovea
