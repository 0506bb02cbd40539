#pragma once

#include <array>
#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "src/trajectory/filter/linear_kalman.h"
#include "src/trajectory/scene/surfaces.h"

namespace fovea {

// What is expected of a flight before it is seen: acceleration = gravity - (drag * speed + fade) * velocity
// + turn x velocity. Each flight has its own gravity, fade and turn; these are their means and sigmas.
struct FlightPriors {
  Facing up;
  Vec3 gravity;
  Vec3 gravity_sigma;
  double drag = 0;        // Per unit of length.
  double fade_sigma = 0;  // Per second. A ball that moves away seems to slow down, and one that nears to speed up.
  double turn_sigma = 0;  // Radians a second: the curve that spin gives.
  double speed = 0;       // Typical.
  Vec3 noise;             // The sigma of a measured position.
  double flights = 0;     // How many flights all this is worth, against those of a stream.

  static FlightPriors BuiltIn(Space space);
};

// Small networks that correct the physics' forecasts, and say how far off they may be.
struct LearnedCorrection {
  // One for each of some times ahead, then the bounce's place and its time.
  struct Head {
    bool used = false;  // Whether it beat the physics on held-out tracks.
    double scale = 1;   // The unit of its outputs.
    double reach = 1;   // In its sigmas, the distance that held 90% of the held-out truths.
  };
  struct Input {
    float mean = 0;
    float sigma = 1;
    float least = 0;  // In training.
    float most = 0;
  };
  // Forecast bounce points are drawn towards it, along the upright axis.
  struct MeanBounceHeight {
    double level = 0;
    double pull = 0;   // The share of the way.
    double range = 0;  // Twice as far off, a point is taken to be on another surface, and is left alone.
  };

  Vec3 centre;  // Positions count from here.
  std::vector<Input> inputs;
  std::vector<Head> heads;
  std::vector<std::vector<float>> networks;  // The weights of each. Their answers are averaged.
  MeanBounceHeight mean_bounce_height;
};

// The paper's model of one axis: (position, velocity, acceleration) becomes transition * that + offset in one step.
struct PaperAxis {
  LinearKalman::Matrix transition = {};
  std::array<double, 3> offset = {};
  LinearKalman::Matrix process_noise = {};
};

struct PaperMatrices {
  double step_seconds = 0;
  std::vector<PaperAxis> axes;
};

enum class TrajectoryMethod { kPhysics, kPaper };

// What training found.
struct TrainedFlight {
  static constexpr int kMostImpacts = 4096;

  Space space = Space::kPixels;
  FlightPriors priors;
  std::vector<Impact> impacts;  // The evidence for the surfaces, which further training adds to.
  std::vector<Surface> surfaces;
  std::optional<LearnedCorrection> correction;  // With kPhysics, if it earned its place.
  std::optional<PaperMatrices> matrices;        // With kPaper.
};

struct TrajectoryModel {
  TrajectoryMethod method = TrajectoryMethod::kPhysics;
  std::optional<TrainedFlight> trained;  // Without it, the model serves both spaces.

  // InvalidArgument for any size or value that could not be served.
  absl::Status Validate() const;
  // InvalidArgument if it was trained in the other space.
  absl::Status CheckSpace(Space space) const;
};

// Lines for people to read, with the surfaces and facts.
std::string InWords(const TrajectoryModel& model);

}  // namespace fovea
