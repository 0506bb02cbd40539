#pragma once

#include "src/trajectory/scene/surfaces.h"

namespace fovea::trajectory {

// How a stream differs from the scene that a model was trained on. It maps between their coordinates, so that what the
// model learned still holds after a camera has moved or zoomed, or with another clock. The default changes nothing.
struct Alignment {
  double size = 1;         // A length in the stream over the same length in training.
  double time = 1;         // The same for a duration.
  Vec3 shift;              // Where the origin of training lies in the stream.
  double restitution = 1;  // A factor on that of every surface.

  Vec3 ToTraining(const Vec3& position) const { return (position - shift) * (1 / size); }
  Vec3 ToStream(const Vec3& position) const { return position * size + shift; }
  // The same for a coordinate along `normal`.
  double LevelToTraining(Facing normal, double level) const { return (level - normal.Of(shift)) / size; }
  double LevelToStream(Facing normal, double level) const { return level * size + normal.Of(shift); }
};

}  // namespace fovea::trajectory
