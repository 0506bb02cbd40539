#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "client/cli/load/camera_load.h"

namespace fovea {

// What became of the frames of one period of a load, as a row of CSV. Its memory does not grow with their number.
class LoadTally {
 public:
  static constexpr const char* kHeader =
      "period,cameras,due,analysed,skipped,dropped,failed,analysed_per_second,on_time_percent,p50_ms,p90_ms,p99_ms,"
      "max_ms";

  explicit LoadTally(double deadline_ms) : deadline_ms_(deadline_ms) {}

  void Add(const FrameTiming& timing);

  // A percentile of the analysed frames' latency, from when a frame was due until its answer. It is rounded up,
  // by at most half a percent.
  std::optional<double> PercentileMs(double share) const;

  std::string Row(std::string_view period, int cameras, double seconds) const;

 private:
  double deadline_ms_;
  std::array<int64_t, 4> counts_{};
  int64_t on_time_ = 0;
  std::map<int, int64_t> latencies_;  // A histogram with logarithmic bins.
  double longest_ms_ = 0;
};

}  // namespace fovea
