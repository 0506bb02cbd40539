// The best path of a window, as its place at each tick of a clock.
#pragma once

#include <optional>
#include <vector>

#include <opencv2/core/mat.hpp>

namespace fovea::reframe {

inline constexpr double kTickSeconds = 0.2;
// In places a tick: half the picture's length a second.
inline constexpr int kTopSpeed = 20;
// In places a tick, each tick: half the picture's length a second, each second.
inline constexpr int kTopAcceleration = 4;

// Where the window is, and how far it came in the last tick.
struct PathState {
  int place;
  int speed;
};

// What it costs to go from one speed to another for the next tick, in score times seconds.
float MoveCost(int speed_before, int speed);

// The places, one for each row of `gains`, with the greatest sum of gains less costs. A row holds what each place gains
// at that tick. With no `start` the path may begin anywhere, also in motion; else `start` is the state a tick before,
// from which the window must be able to stop in time. It is the Viterbi algorithm over places and speeds.
std::vector<int> BestPath(const cv::Mat1f& gains, std::optional<PathState> start);

}  // namespace fovea::reframe
