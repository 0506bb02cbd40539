#include "src/saccade/kohonen_map.h"

#include <algorithm>
#include <cmath>

#include "src/saccade/random.h"

namespace fovea {
namespace {

// A broad Gaussian, since the rim needs units too. It is cut off a little outside the view, as a lattice shrinks from
// the edge of its input.
Offset RandomStimulus(Offset corner, cv::RNG& random) {
  constexpr double kSpread = 2;
  constexpr double kOverscan = 1.02;
  Offset stimulus;
  for (const int axis : {0, 1}) {
    do {
      stimulus[axis] = random.gaussian(kSpread);
    } while (std::abs(stimulus[axis]) > kOverscan);
  }
  return stimulus.mul(corner);
}

}  // namespace

KohonenMap KohonenMap::Untrained(Offset corner, Motion largest, cv::RNG& random) {
  std::vector<Unit> units(kUnits);
  for (Unit& unit : units) unit = {RandomWithin(corner, random), RandomWithin(largest, random)};
  KohonenMap map(std::move(units));

  // A neighbourhood that starts as wide as the lattice unfolds it without twists.
  constexpr int kStimuli = 20'000;
  for (int step = 0; step < kStimuli; ++step) {
    const double done = std::sqrt(static_cast<double>(step) / kStimuli);
    const Offset stimulus = RandomStimulus(corner, random);
    map.MoveNeighbours(map.Winner(stimulus), &Unit::place, stimulus,
                       {.gain = 0.8 * std::pow(0.1, done), .width = kSide * std::pow(0.02, done)});
  }
  return map;
}

void KohonenMap::MoveTowards(Offset target, Motion saccade, Plasticity plasticity) {
  MoveNeighbours(Winner(target), &Unit::motion, saccade, plasticity);
}

void KohonenMap::Learn(const Movement& movement) {
  MoveTowards(movement.before.offset, movement.command + Command(movement.after), {.gain = 0.2, .width = 0.6});
}

void KohonenMap::Transform(const cv::Matx22d& change) {
  for (Unit& unit : units_) unit.motion = change * unit.motion;
}

int KohonenMap::Winner(Offset offset) const {
  int winner = 0;
  double least = INFINITY;
  for (int unit = 0; unit < kUnits; ++unit) {
    const double dx = units_[unit].place[0] - offset[0];
    const double dy = units_[unit].place[1] - offset[1];
    if (dx * dx + dy * dy >= least) continue;
    least = dx * dx + dy * dy;
    winner = unit;
  }
  return winner;
}

void KohonenMap::MoveNeighbours(int winner, cv::Vec2d Unit::* layer, cv::Vec2d goal, Plasticity plasticity) {
  const int reach = std::min(kSide - 1, static_cast<int>(4 * plasticity.width));
  std::array<double, kSide> falloff{};
  for (int step = 0; step <= reach; ++step) falloff[step] = std::exp(-0.5 * std::pow(step / plasticity.width, 2));
  const int row = winner / kSide;
  const int column = winner % kSide;
  for (int y = std::max(0, row - reach); y <= std::min(kSide - 1, row + reach); ++y) {
    for (int x = std::max(0, column - reach); x <= std::min(kSide - 1, column + reach); ++x) {
      cv::Vec2d& value = units_[y * kSide + x].*layer;
      value += plasticity.gain * falloff[std::abs(y - row)] * falloff[std::abs(x - column)] * (goal - value);
    }
  }
}

KohonenSchedule KohonenSchedule::TunedFor(int max_corrective) {
  // With few corrections, a high first gain can turn a whole region the wrong way, where no correction then gets
  // nearer.
  if (max_corrective < 4) return {.first = {0.25, 3}, .last = {0.6, 0.4}, .decay_runs = 800, .random_share = 0.3};
  return {.first = {0.8, 3.1}, .last = {0.27, 0.51}, .decay_runs = 570, .random_share = 0.12};
}

KohonenMap::Plasticity KohonenSchedule::At(int run) const {
  const double left = decay_runs / (decay_runs + run);
  return {std::lerp(last.gain, first.gain, left), std::lerp(last.width, first.width, left)};
}

}  // namespace fovea
