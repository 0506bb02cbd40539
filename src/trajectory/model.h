#pragma once

#include <array>
#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "src/trajectory/filter/linear_kalman.h"
#include "src/trajectory/scene/surfaces.h"

namespace fovea {

// The priors of the motion model: acceleration = gravity - (drag * speed + fade) * velocity + turn x velocity. Each
// flight has its own gravity, fade (linear damping) and turn (the Magnus effect); these are their means and sigmas.
struct FlightPriors {
  Facing up;
  Vec3 gravity;
  Vec3 gravity_sigma;
  double drag = 0;  // Per unit of length.
  // Per second. In a picture, a receding ball seems to slow down, and a nearing one to speed up.
  double fade_sigma = 0;
  double turn_sigma = 0;  // In radians a second: how fast spin bends the path.
  double speed = 0;       // A typical speed.
  Vec3 noise;             // The sigma of a measured position.
  double flights = 0;     // The priors' weight against a stream's own evidence, as a number of flights.

  static FlightPriors BuiltIn(Space space);
};

// An ensemble of small networks that correct the physical model's forecasts, and estimate their uncertainty.
struct LearnedCorrection {
  // One for each horizon, then one for the bounce's position and one for its time.
  struct Head {
    bool used = false;  // Whether it beat the physical model on held-out tracks.
    double scale = 1;   // The unit of its outputs.
    double reach = 1;   // The multiple of its sigmas that covered 90% of the held-out errors.
  };
  struct Input {
    float mean = 0;
    float sigma = 1;
    float least = 0;  // The range seen in training.
    float most = 0;
  };
  // Where a scene's bounces are all at about one height, forecast bounce points are shrunk towards that height.
  struct MeanBounceHeight {
    double level = 0;
    double pull = 0;   // The shrinkage: the fraction of the distance that is removed.
    double range = 0;  // A point twice as far off is taken to be on another surface, and is left alone.

    // What to add to a forecast's coordinate along the up axis.
    double Shift(double forecast) const;
  };

  Vec3 centre;  // The origin of the position features.
  std::vector<Input> inputs;
  std::vector<Head> heads;
  std::vector<std::vector<float>> networks;  // The weights of each. Their outputs are averaged.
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

// The result of training.
struct TrainedFlight {
  static constexpr int kMaxImpacts = 4096;

  Space space = Space::kPixels;
  FlightPriors priors;
  std::vector<Impact> impacts;  // The evidence for the surfaces, which further training adds to.
  std::vector<Surface> surfaces;
  std::optional<LearnedCorrection> correction;  // With kPhysics, if it beat the physical model on held-out tracks.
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

// A description for people, with the surfaces and their rebounds.
std::string Describe(const TrajectoryModel& model);

}  // namespace fovea
