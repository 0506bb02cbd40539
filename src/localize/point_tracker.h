#pragma once

#include <optional>
#include <vector>

#include "fovea/localize/locate.h"

namespace fovea {

// Follows points through the frames of one stream. Its answers depend on the frames and their time stamps alone.
class PointTracker {
 public:
  struct Options {
    LocateOptions locate;
    std::optional<float> log_polar_share;  // See LogPolarSensor. Nothing for a uniform sensor.
  };

  PointTracker(std::vector<RememberedPoint> points, const Options& options);

  bool has_sensor() const { return options_.log_polar_share.has_value(); }

  // The two steps each take the frames in order, but may overlap for different frames.
  // The sensor for the frame's Scene; null if it is uniform.
  std::shared_ptr<const LogPolarSensor> SensorFor(const Frame& frame);
  // A match for each point. A frame that starts a shot owes nothing to those before it.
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
  std::shared_ptr<const LogPolarSensor> sensor_;  // Belongs to SensorFor().
  std::vector<Track> tracks_;                     // Belongs to Follow().
};

}  // namespace fovea
