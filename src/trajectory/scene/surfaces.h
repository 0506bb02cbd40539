// What balls bounce off, and how. All of it is found from the bounces alone.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fovea/trajectory/geometry.h"
#include "fovea/trajectory/look.h"

namespace fovea {

// One way along one axis.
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

  // Of a ball that came down on its surface. In perspective, one may seem not to.
  std::optional<double> Restitution() const;
};

struct Rebound {
  double restitution = 0.75;  // The share of the speed into the surface that comes back.
  double friction = 0.15;     // The share of the speed along the surface that is lost.
  int bounces = 0;            // That it was measured on.
};

struct LookFact {
  BallLook look;
  Rebound rebound;
};

// A floor, table or wall, square to an axis.
struct Surface {
  Facing normal;
  double level = 0;    // Along the normal, where balls touch it.
  double sigma = 0;    // Of that.
  bool vague = false;  // It is seen in depth, so its level says little, and its rebound is only how things look.
  Vec3 from, to;       // The box that holds its bounces.
  double margin = 0;   // How far past that box it is taken to reach.
  Rebound rebound;     // Over all balls.
  std::vector<LookFact> facts;

  // From the box, along the surface.
  double DistanceTo(const Vec3& point) const;
  // Null for a look that has not bounced here.
  const LookFact* FactFor(const BallLook& look) const;
};

// Groups bounces by level, and then side by side where they rebound differently. Stray ones make no surface.
std::vector<Surface> FindSurfaces(std::span<const Impact> impacts, Facing up);

// A line for each surface and for each fact, such as "red dotted balls are bouncy on surface 1 ...".
std::string InWords(std::span<const Surface> surfaces, Space space, Facing up);

}  // namespace fovea
