// The inputs and outputs of the learned correction. It has a head for each horizon, and two for the next bounce.
#pragma once

#include <array>
#include <span>

#include "src/trajectory/filter/flight_path.h"

namespace fovea::trajectory {

inline constexpr std::array kHorizonSeconds = {0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0};
inline constexpr int kHorizons = kHorizonSeconds.size();
inline constexpr int kLandingPositionHead = kHorizons;
inline constexpr int kLandingTimeHead = kHorizons + 1;  // Its value is in x.
inline constexpr int kHeads = kHorizons + 2;

// The outputs of one head. Its forecast is base + scale * shift + kGateGain * gate * alternative.
enum HeadOutput { kShift = 0, kLogSigma = 3, kGate = 6, kOdds = 7, kHeadOutputs = 8 };
inline constexpr int kOutputs = kHeads * kHeadOutputs;
inline constexpr double kGateGain = 0.5;

// The physical model's forecast for one head.
struct HeadBasis {
  Vec3 base;
  Vec3 alternative;  // The offset from `base` to what the forecast would be if the model were wrong about the bounce.
};
HeadBasis BasisAhead(const FlightPath& path, double seconds);
HeadBasis BasisOf(const FlightPath& path, int head);

// The features are kVectors vectors, axis by axis, and then kScalars numbers. The first kPositions vectors are absolute
// positions; the others are differences. The last three numbers say which axes were mirrored in training.
inline constexpr int kPositions = 2;
inline constexpr int kVectors = 14;
inline constexpr int kScalars = 17;
inline constexpr int kLevelScalar = kScalars - 4;  // The height of the latest bounces: also absolute.
inline constexpr int FeatureCount(int axes) { return kVectors * axes + kScalars; }
inline constexpr int kMaxFeatures = FeatureCount(3);

using Features = std::array<float, kMaxFeatures>;
Features FeaturesOf(const FlightTrack& track, const SceneModel& scene, const FlightPath& path, const Vec3& centre);

// The direction of travel. The networks give sigmas along it, across it and along z.
double HeadingOf(const FlightPath& path);

// With fewer samples, the track's velocity is unknown.
inline bool HasFeatures(const FlightTrack& track) { return track.recent().size() >= 3; }

}  // namespace fovea::trajectory
