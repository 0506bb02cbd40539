#include "src/reframe/path_search.h"

#include <algorithm>
#include <cstdlib>

#include <opencv2/core.hpp>

namespace fovea::reframe {
namespace {

constexpr int kSpeeds = 2 * kTopSpeed + 1;
constexpr float kUnreachable = -1e30F;

// A move has a price however small it is, which is what keeps the window exactly still.
constexpr float kStartCost = 0.04F;
constexpr float kMovingTickCost = 0.002F;
constexpr float kPlaceCost = 0.0005F;
constexpr float kSpeedCost = 0.0001F;  // Times its square, so it follows one subject sooner than rush to another.
constexpr float kAccelerationCost = 0.00015F;  // Times its square, which eases a move in and out.

// A row for each speed, from -kTopSpeed, and a column for each place: the best total of a path that ends so.
using Totals = cv::Mat1f;

Totals OneTickOn(const Totals& before, const float* gains) {
  const int places = before.cols;
  Totals after(before.size(), kUnreachable);
  for (int speed = -kTopSpeed; speed <= kTopSpeed; ++speed) {
    const int first = std::max(speed, 0), end = places + std::min(speed, 0);
    float* const to = after[speed + kTopSpeed];
    for (int earlier = std::max(speed - kTopAcceleration, -kTopSpeed);
         earlier <= std::min(speed + kTopAcceleration, kTopSpeed); ++earlier) {
      const float* const from = before[earlier + kTopSpeed];
      const float cost = MoveCost(earlier, speed);
#pragma omp simd
      for (int place = first; place < end; ++place) {
        const float total = from[place - speed] - cost + gains[place];
        to[place] = total > to[place] ? total : to[place];
      }
    }
  }
  return after;
}

PathState StateBefore(PathState state, const Totals& before) {
  const int place = state.place - state.speed;
  const auto total = [&](int speed) { return before(speed + kTopSpeed, place) - MoveCost(speed, state.speed); };
  int best = state.speed;
  for (int speed = std::max(state.speed - kTopAcceleration, -kTopSpeed);
       speed <= std::min(state.speed + kTopAcceleration, kTopSpeed); ++speed) {
    if (total(speed) > total(best)) best = speed;
  }
  return {place, best};
}

}  // namespace

float MoveCost(int speed_before, int speed) {
  const auto change = static_cast<float>(speed - speed_before);
  const float easing = kAccelerationCost * change * change;
  if (speed == 0) return easing;
  const bool starts = speed_before * speed <= 0;  // Turning back is a new move.
  const auto places = static_cast<float>(std::abs(speed));
  return easing + (starts ? kStartCost : 0) + kMovingTickCost + (kPlaceCost + kSpeedCost * places) * places;
}

std::vector<int> BestPath(const cv::Mat1f& gains, std::optional<PathState> start) {
  std::vector<Totals> totals = {Totals(kSpeeds, gains.cols, start ? kUnreachable : -kStartCost)};
  if (start) {
    totals[0](start->speed + kTopSpeed, start->place) = 0;
  } else {
    // Between places that are equally good, the middle wins.
    const float middle = static_cast<float>(gains.cols - 1) / 2;
    for (int place = 0; place < gains.cols; ++place) {
      totals[0](kTopSpeed, place) = -1e-6F * std::abs(static_cast<float>(place) - middle);
    }
  }
  for (int tick = 0; tick < gains.rows; ++tick) totals.push_back(OneTickOn(totals.back(), gains[tick]));

  cv::Point best;
  cv::minMaxLoc(totals.back(), nullptr, nullptr, nullptr, &best);
  PathState state{best.x, best.y - kTopSpeed};
  std::vector<int> path(gains.rows);
  for (int tick = gains.rows - 1; tick >= 0; --tick) {
    path[tick] = state.place;
    state = StateBefore(state, totals[tick]);
  }
  return path;
}

}  // namespace fovea::reframe
