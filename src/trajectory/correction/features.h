// What the learned correction sees of a track, and what it answers.
#pragma once

#include <array>
#include <span>

#include "src/trajectory/filter/flight_path.h"

namespace fovea::trajectory {

inline constexpr std::array kKnotSeconds = {0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0};
inline constexpr int kKnots = kKnotSeconds.size();
inline constexpr int kLandingPlaceHead = kKnots;
inline constexpr int kLandingTimeHead = kKnots + 1;  // Its value is in x.
inline constexpr int kHeads = kKnots + 2;

// The outputs of one head. Its answer is base + scale * shift + kGateGain * gate * lever.
enum HeadOutput { kShift = 0, kLogSigma = 3, kGate = 6, kOdds = 7, kHeadOutputs = 8 };
inline constexpr int kOutputs = kHeads * kHeadOutputs;
inline constexpr double kGateGain = 0.5;

// What the physics says for one head.
struct HeadBasis {
  Vec3 base;
  Vec3 lever;  // From there to what it would say if it were wrong about the bounce.
};
HeadBasis BasisAhead(const FlightPath& path, double seconds);
HeadBasis BasisOf(const FlightPath& path, int head);

// The features are kVectors vectors, axis by axis, and then kScalars numbers. The first kPlaces vectors are places; the
// others are differences. The last three numbers say which axes were mirrored in training.
inline constexpr int kPlaces = 2;
inline constexpr int kVectors = 14;
inline constexpr int kScalars = 17;
inline constexpr int kLevelScalar = kScalars - 4;  // That of the latest bounces: a place too.
inline constexpr int FeatureCount(int axes) { return kVectors * axes + kScalars; }
inline constexpr int kMostFeatures = FeatureCount(3);

using Features = std::array<float, kMostFeatures>;
Features FeaturesOf(const FlightTrack& track, const SceneKnowledge& scene, const FlightPath& path, const Vec3& centre);

// Sigmas are along the heading, across it and along z.
double HeadingOf(const FlightPath& path);

// Too few, and the track has no velocity to speak of.
inline bool HasFeatures(const FlightTrack& track) { return track.recent().size() >= 3; }

}  // namespace fovea::trajectory
