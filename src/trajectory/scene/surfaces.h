// The surfaces that balls bounce off, and how they rebound. All of it is estimated from the bounces alone.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fovea/trajectory/geometry.h"
#include "fovea/trajectory/look.h"

namespace fovea {

// A direction along one of the axes, such as -y.
struct Facing {
  int axis = 1;
  int sign = -1;

  double Of(const Vec3& vector) const { return vector[axis] * sign; }
  bool operator==(const Facing&) const = default;
};

inline Facing UpIn(Space space) { return space == Space::kPixels ? Facing{1, -1} : Facing{2, 1}; }

// A bounce, as it was measured.
struct Impact {
  double seconds = 0;
  Facing normal;  // Out of the surface.
  Vec3 position;  // Of the ball's centre.
  double radius = 0;
  Vec3 velocity_in;
  Vec3 velocity_out;
  std::optional<BallLook> look;

  // Empty unless the ball moved into the surface. Seen in perspective, it may seem not to.
  std::optional<double> Restitution() const;
};

struct Rebound {
  double restitution = 0.75;  // The share of the speed into the surface that comes back.
  double friction = 0.15;     // The share of the speed along the surface that is lost.
  int bounces = 0;            // The number that it was measured on.
};

// How balls of one appearance rebound on a surface.
struct LookFact {
  BallLook look;
  Rebound rebound;
};

// A floor, table or wall, perpendicular to an axis.
struct Surface {
  Facing normal;
  double level = 0;    // Its coordinate along the normal.
  double sigma = 0;    // Of `level`.
  bool vague = false;  // It is seen in perspective, so its level is imprecise and its rebound only apparent.
  Vec3 from, to;       // The bounding box of its bounces.
  double margin = 0;   // How far past that box it is taken to reach.
  Rebound rebound;     // Over all balls.
  std::vector<LookFact> facts;

  // From the bounding box, within the surface's plane.
  double DistanceTo(const Vec3& point) const;
  // Null if no ball of this appearance has bounced here.
  const LookFact* FactFor(const BallLook& look) const;
};

// Clusters bounces by level, and then splits a level where its sides rebound differently. Outliers make no surface.
std::vector<Surface> FindSurfaces(std::span<const Impact> impacts, Facing up);

// A line for each surface, and one for each kind of ball on it.
std::string Describe(std::span<const Surface> surfaces, Space space, Facing up);

}  // namespace fovea
