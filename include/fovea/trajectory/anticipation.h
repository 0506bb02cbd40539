// What goes into an Anticipator, and what comes out. Lengths are in the unit of the stream's Space.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fovea/trajectory/geometry.h"
#include "fovea/trajectory/look.h"

namespace fovea {

struct BallSample {
  int64_t track = 0;
  double seconds = 0;
  Vec3 position;                 // NaN while the ball is hidden: the answer then comes from the earlier samples.
  double radius = 0;             // 0 if unknown.
  std::optional<BallLook> look;  // A track keeps the latest appearance that it was given.
};

// How the tracker used a sample.
enum class SampleUse {
  kUsed,
  kMissing,     // It has no finite position.
  kOutlier,     // Too far from the prediction. It is accepted later if the next samples confirm it.
  kOutOfOrder,  // Its time is not finite, or no later than the track's last. The answer is for that last time.
};

struct Forecast {
  double seconds = 0;  // On the stream's clock.
  Vec3 position;
  ForecastEllipse ellipse;
};

struct BounceForecast : Forecast {
  double seconds_sigma = 0;
};

enum class GazePhase {
  kFollow,  // Smooth pursuit of the ball, early in its flight or with no bounce ahead.
  kJump,    // The saccade to the bounce point. It lasts for one answer.
  kWait,    // At the bounce point, ahead of the ball.
  kPickUp,  // On the ball again, just after its bounce.
};

struct AnticipatoryGaze {
  Vec3 point;
  GazePhase phase = GazePhase::kFollow;
};

struct Anticipation {
  int64_t track = 0;
  SampleUse use = SampleUse::kUsed;
  bool known = false;  // False until the track has had a usable sample; the fields below then mean nothing.
  double seconds = 0;
  Vec3 position;  // Filtered.
  Vec3 velocity;
  Vec3 acceleration;
  double radius = 0;
  std::optional<BallLook> look;
  Forecast ahead;                        // At the horizon.
  std::vector<Forecast> path;            // At even steps after `seconds`; the last is at the horizon.
  std::optional<BounceForecast> bounce;  // The next bounce, which may lie past the horizon.
  AnticipatoryGaze gaze;
};

}  // namespace fovea
