// Balls of known physics, simulated in tiny steps and with none of the product's code.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "fovea/trajectory/anticipation.h"

namespace fovea {

// By default, a side view in pixels.
struct ThrowPhysics {
  Vec3 gravity = {0, 1500};
  double drag = 0;
  Vec3 turn;
  int up_axis = 1;
  std::function<double(const Vec3&)> floor = [](const Vec3&) { return 600; };
  std::function<double(const Vec3&)> restitution = [](const Vec3&) { return 0.8; };
  double friction = 0.1;
  double wall_x = INFINITY;
  std::function<Vec3(const Vec3&)> wind = [](const Vec3&) { return Vec3(); };  // An acceleration, by place.
  double rate = 60;
  double noise = 0.3;
};

struct Throw {
  std::vector<BallSample> samples;
  std::vector<Vec3> truth;        // At each sample.
  std::vector<Forecast> bounces;  // Off the floor.
};

inline Throw SimulateThrow(const ThrowPhysics& physics, int64_t track, Vec3 position, Vec3 velocity, double seconds,
                           std::optional<BallLook> look = std::nullopt) {
  constexpr int kSteps = 40;  // A sample.
  const double step = 1 / physics.rate / kSteps;
  const int up = physics.up_axis;
  const double down = physics.gravity[up] > 0 ? 1 : -1;
  std::mt19937 random(track);
  Throw result;
  for (int i = 0; i * step <= seconds; ++i) {
    if (i % kSteps == 0) {
      result.truth.push_back(position);
      BallSample& sample = result.samples.emplace_back(BallSample{track, i * step, position, 0, look});
      for (int axis = 0; axis <= up; ++axis)
        sample.position[axis] += physics.noise * std::normal_distribution()(random);
    }
    const Vec3 &w = physics.turn, &v = velocity;
    const Vec3 acceleration = physics.gravity + physics.wind(position) - v * (physics.drag * Length(v)) +
                              Vec3{w.y * v.z - w.z * v.y, w.z * v.x - w.x * v.z, w.x * v.y - w.y * v.x};
    position = position + (velocity + acceleration * (step / 2)) * step;
    velocity = velocity + acceleration * step;
    if (position.x > physics.wall_x && velocity.x > 0) velocity.x *= -physics.restitution(position);
    if (down * (position[up] - physics.floor(position)) < 0 || down * velocity[up] < 0) continue;
    const double rebound = -physics.restitution(position) * velocity[up];
    velocity = velocity * (1 - physics.friction);
    velocity[up] = rebound;
    result.bounces.push_back({(i + 1) * step, position});
  }
  return result;
}

// Each number gives another lob, which lands after about 0.8 s near x = `left` + 250.
inline Throw SimulateLob(const ThrowPhysics& physics, int number, double left = 0,
                         std::optional<BallLook> look = std::nullopt) {
  return SimulateThrow(physics, number, {left + number * 37 % 100, 250.0 + number * 53 % 100},
                       {200.0 + number * 71 % 100, -150.0 - number * 29 % 150}, 1.25, look);
}

// As a table of tracks in pixels.
inline std::string LobTable(const ThrowPhysics& physics, int lobs) {
  std::string table = "track,t,x,y,z\n";
  for (int number = 0; number < lobs; ++number) {
    for (const BallSample& sample : SimulateLob(physics, number).samples) {
      table +=
          fmt::format("lob{},{:.5f},{:.2f},{:.2f},\n", number, sample.seconds, sample.position.x, sample.position.y);
    }
  }
  return table;
}

}  // namespace fovea
